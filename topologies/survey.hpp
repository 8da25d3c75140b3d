#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

/// The cables of one speed between two kinds of part. A shared NIC counts as `Role::gpu`.
struct CableGroup {
  Medium medium = Medium::network;
  Role lower = Role::gpu;
  Role upper = Role::gpu;
  Bandwidth bandwidth;
  std::int64_t count = 0;
};

/// What a cluster is made of, counted from its graph.
struct Survey {
  std::int64_t gpus = 0;
  std::int64_t nodes = 0;
  std::int64_t nvlink_domains = 0;  // of more than one GPU
  std::int64_t nvswitches = 0;      // one for each switched domain
  std::int64_t leaves = 0;
  std::int64_t spines = 0;
  std::int64_t cores = 0;
  std::int64_t cables = 0;               // NVLink and network; PCIe inside a node is no cable
  std::vector<CableGroup> cable_groups;  // NVLink first, then from the GPUs up
  /// The worst leaf's bandwidth down over its bandwidth to other switches; unset without uplinks.
  std::optional<double> oversubscription;
  /// The most that the first half of the GPUs can send to the second; unset for a single GPU, and
  /// for a cluster too large for a quick answer.
  std::optional<Bandwidth> bisection;

  /// Those of the network.
  [[nodiscard]] std::int64_t switches() const { return leaves + spines + cores; }
};

Survey survey(const Cluster& cluster);

/// The first GPU that no cables join to the largest connected group of GPUs.
std::optional<VertexId> first_unreachable_gpu(const Cluster& cluster);

/// For each vertex, the number of its connected part of the cluster.
std::vector<VertexId> connected_parts(const Cluster& cluster);

/// The most that the GPUs below `boundary` can send to the others, by any route.
Bandwidth max_flow_across(const Cluster& cluster, VertexId boundary);

}  // namespace collsim
