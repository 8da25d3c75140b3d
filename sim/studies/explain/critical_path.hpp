#pragma once

#include "sim/runtime/simulation.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

/// Walks back through a trial's log from its end, always to what came last.
CriticalPath critical_path(const Simulation& simulation, const OpLog& log, std::int64_t trial,
                           Meter meter);

}  // namespace collsim
