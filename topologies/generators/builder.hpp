#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "topologies/blueprint.hpp"

namespace collsim {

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

}  // namespace collsim
