#pragma once

#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

/// For each vertex, the number of its connected part of the cluster.
std::vector<VertexId> connected_parts(const Cluster& cluster);

/// The most that the GPUs below `boundary` can send to the others, by any route.
Bandwidth max_flow_across(const Cluster& cluster, VertexId boundary);

}  // namespace collsim
