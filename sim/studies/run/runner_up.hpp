#pragma once

#include "sim/studies/run/run.hpp"

namespace collsim {

/// Names the setting, where NCCL's tuner chose for a lone, healthy collective and
/// its second choice turns out much faster.
void warn_of_a_faster_runner_up(const Scenario& scenario, RunOptions options, RunResult& result);

}  // namespace collsim
