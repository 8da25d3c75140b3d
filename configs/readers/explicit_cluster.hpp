#pragma once

#include "configs/values/field.hpp"
#include "topologies/blueprint.hpp"

namespace collsim {

/// From `hosts` or `gpus`, `switches` and `links`. Each of `gpus` is a node and an NVLink domain of
/// its own.
Cluster read_explicit_cluster(const Section& section, const ClusterLimits& limits);

}  // namespace collsim
