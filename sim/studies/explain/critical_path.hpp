#pragma once

#include "sim/runtime/simulation.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

/// Each is kept in memory, and takes the plain events.
inline constexpr std::int64_t most_traced_messages = 4'000'000;

/// Runs a trial message by message, and walks back from its end, always to what came last.
CriticalPath critical_path(const Scenario& scenario, const Simulation& simulation,
                           std::int64_t trial, Meter meter);

}  // namespace collsim
