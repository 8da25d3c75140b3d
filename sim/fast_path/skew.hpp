#pragma once

#include <optional>
#include <vector>

#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// Deals messages into rounds: message k of a connection is worked out in round k + its lag, and
/// waits only for earlier rounds. Gives the least such lags, or nothing where a cycle of waits is
/// too tight for any.
std::optional<std::vector<std::int64_t>> lags_of(const RoutedSchedule& routed);

/// Whether a wait holds up any message at all.
inline bool ever_applies(const RoutedSchedule& routed, ConnectionId id, const Wait& wait) {
  return wait.offset < routed.messages(wait.on) && routed.messages(id) + wait.offset > 0;
}

}  // namespace collsim
