#pragma once

#include <span>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// Times a routed schedule's connections on the engine. Those that outlast `deadline` end at
/// `too_long`. Throws Unfinished as the engine does, but in words that name no real rank.
std::vector<ConnectionTimes> run_as_events(const RoutedSchedule& routed,
                                           std::span<const Duration> starts, std::int64_t series,
                                           Duration deadline, Meter meter);

}  // namespace collsim
