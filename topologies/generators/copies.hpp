#pragma once

#include "topologies/blueprint.hpp"

namespace collsim {

/// One plane of one site.
Blueprint single_fabric_of(Blueprint blueprint);

/// A copy of that fabric for each site and plane, with the sites joined through a gateway each.
Cluster build_copies(const Blueprint& blueprint, const ClusterLimits& limits);

}  // namespace collsim
