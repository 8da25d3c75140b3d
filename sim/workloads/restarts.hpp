#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/workloads/trial.hpp"

namespace collsim {

std::vector<LinkId> down_from_the_start(std::span<const LinkFault> faults);

/// A new schedule for each time that a switch of an aggregation tree fails, once routing has learnt
/// of it. `plan` builds one without some links; where it refuses, the old tree waits for its
/// switch.
std::vector<Restart> plan_restarts(const Schedule& first, std::span<const LinkFault> faults,
                                   const std::function<Schedule(std::span<const LinkId>)>& plan);

}  // namespace collsim
