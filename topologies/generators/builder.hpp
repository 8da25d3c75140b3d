#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "topologies/blueprint.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {

inline void refuse_past_limit(double count, std::int64_t limit, std::string_view things,
                              std::string_view flag) {
  constexpr std::int64_t most_ids = std::int64_t{1} << 30;  // vertices and links have 32-bit ids
  limit = std::min(limit, most_ids);
  if (count <= limit) return;
  const bool liftable = count <= most_ids;
  throw InvalidConfig{
      "cluster.nodes",
      fmt::format("these nodes need {:.0f} {}, past the limit of {}", count, things, limit),
      liftable ? fmt::format("use fewer nodes, or lift the limit with {} {:.0f}", flag, count)
               : fmt::format("use fewer nodes; {} lifts the limit as far as {}", flag, most_ids)};
}

/// A cluster in the making. It starts as the nodes and their NVLink; a generator adds the network.
class ClusterBuilder {
 public:
  /// `network_cables` is how many the generator will add: a double, so that it cannot overflow.
  /// Throws InvalidConfig, before allocating, if that takes the cluster past its limit.
  ClusterBuilder(const Blueprint& blueprint, const ClusterLimits& limits, double network_cables);

  /// Switches are numbered by role, in the order of their making.
  VertexId add_switch(Role role);
  std::vector<VertexId> add_switches(Role role, std::int64_t count);

  /// Where a node's network cables on `rail` start: at a GPU, or at the NIC that several share.
  [[nodiscard]] VertexId port(std::int64_t node, int rail) const;
  void plug_nic(std::int64_t node, int rail, VertexId leaf);
  void join(VertexId a, VertexId b, const LinkSpec& spec, std::int64_t cables = 1);

  Cluster finish() &&;

 private:
  void add_nodes();
  void add_shared_nics();
  VertexId add_vertex(Vertex vertex);
  [[nodiscard]] VertexId nearest_gpu(std::int64_t node, int rail) const;

  const Blueprint& blueprint_;
  Cluster cluster_;
  std::array<std::int64_t, static_cast<std::size_t>(Role::core) + 1> switches_by_role_{};
};

constexpr std::int64_t divide_up(std::int64_t total, std::int64_t part) {
  return (total + part - 1) / part;
}

// Each takes a blueprint that has a network, positive counts and no more GPUs than the limit.

Cluster build_single_switch(const Blueprint& blueprint, const ClusterLimits& limits);
/// Leaf-spine, fat tree, rail-optimised and rail-only.
Cluster build_clos(const Blueprint& blueprint, const ClusterLimits& limits);
Cluster build_dragonfly(const Blueprint& blueprint, const ClusterLimits& limits);
Cluster build_torus(const Blueprint& blueprint, const ClusterLimits& limits);
Cluster build_full_mesh(const Blueprint& blueprint, const ClusterLimits& limits);

std::size_t clos_uplink_tiers(const Blueprint& blueprint);
std::size_t dragonfly_uplink_tiers(const Blueprint& blueprint);

}  // namespace collsim
