#pragma once

#include <optional>
#include <vector>

#include "sim/shortcuts/circuit.hpp"

namespace collsim {

/// Deals messages into rounds: message k of a line is worked out in round k + its lag, and waits
/// only for earlier rounds. Gives the least such lags, or nothing where a cycle of waits is too
/// tight for any.
std::optional<std::vector<std::int64_t>> lags_of(const Circuit& circuit);

/// Whether a wait holds up any message at all.
inline bool ever_applies(const Circuit& circuit, StreamId id, const Wait& wait) {
  return wait.offset < circuit.messages(wait.on) && circuit.messages(id) + wait.offset > 0;
}

}  // namespace collsim
