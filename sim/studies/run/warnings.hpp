#pragma once

#include "sim/studies/run/run.hpp"

namespace collsim {

/// Why a result may not be what a real job would give, worst first. `calls` are by job.
std::vector<std::string> warnings_of(const Scenario& scenario,
                                     const std::vector<std::vector<CallTimes>>& calls,
                                     const RunResult& result);

}  // namespace collsim
