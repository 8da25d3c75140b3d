#pragma once

#include "sim/studies/run/run.hpp"

namespace collsim {

/// A warning that names the setting, where NCCL's tuner chose for a lone, healthy collective and
/// its second choice turns out much faster.
std::optional<std::string> faster_runner_up(const Scenario& scenario, const RunResult& result,
                                            RunOptions options);

}  // namespace collsim
