#pragma once

#include <span>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// Times connections that share links, on the engine. Nothing if they cannot finish.
std::optional<std::vector<ConnectionTimes>> run_as_events(const RoutedSchedule& routed,
                                                          std::span<const ConnectionStart> starts,
                                                          const RunInputs& inputs);

}  // namespace collsim
