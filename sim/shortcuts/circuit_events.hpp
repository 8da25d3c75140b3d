#pragma once

#include <span>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/shortcuts/circuit.hpp"

namespace collsim {

/// Times a circuit's lines on the engine. Those that outlast `deadline` end at `too_long`.
/// Throws Unfinished as the engine does, but in words that name no real rank.
std::vector<Passage> run_as_events(const Circuit& circuit, std::span<const Duration> starts,
                                   std::int64_t series, Duration deadline, Meter meter);

}  // namespace collsim
