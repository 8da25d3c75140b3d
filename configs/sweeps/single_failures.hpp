#pragma once

#include "configs/values/field.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// One part that is down, standing for all that the cluster's graph and the jobs' places cannot
/// tell from it.
struct SingleFailure {
  std::string name;  // "nic node0.nic0 (one of 512)"
  YamlTree fault;
};

/// Of the `kinds` listed: nic, link and switch.
std::vector<SingleFailure> single_failures(const Field& kinds, const Scenario& scenario);

}  // namespace collsim
