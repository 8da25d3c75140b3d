#pragma once

#include "sim/runtime/simulation.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// Checks each kind of exchange, in the first group that has it.
CheckResult check_exchanges(const Plans& plans, const RunOptions& options, std::uint64_t seed);

/// Adds each job's time in the same trial with the fabric to itself, where there are several.
std::vector<JobResult> compare_jobs(const Scenario& scenario, std::vector<JobTimes> together,
                                    std::int64_t trial, RunOptions options);

}  // namespace collsim
