#pragma once

#include "sim/runtime/plans.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// Throws InvalidConfig, before a trial starts, if it is sure to take more work than
/// `options.max_messages` messages do.
void check_work(const Scenario& scenario, const Plans& plans, const RunOptions& options);

}  // namespace collsim
