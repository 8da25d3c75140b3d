#pragma once

#include "topologies/blueprint.hpp"

// Each takes a blueprint that has a network, positive counts and no more GPUs than the limit.
namespace collsim {

Cluster build_single_switch(const Blueprint& blueprint, const ClusterLimits& limits);
/// Leaf-spine, fat tree, rail-optimised and rail-only.
Cluster build_clos(const Blueprint& blueprint, const ClusterLimits& limits);
Cluster build_dragonfly(const Blueprint& blueprint, const ClusterLimits& limits);
Cluster build_torus(const Blueprint& blueprint, const ClusterLimits& limits);
Cluster build_full_mesh(const Blueprint& blueprint, const ClusterLimits& limits);

std::size_t clos_uplink_tiers(const Blueprint& blueprint);
std::size_t dragonfly_uplink_tiers(const Blueprint& blueprint);

}  // namespace collsim
