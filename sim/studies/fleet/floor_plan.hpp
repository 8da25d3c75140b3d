#pragma once

#include <optional>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

/// Some of a node's GPUs.
struct Slice {
  std::uint32_t node = 0;
  std::int32_t gpus = 0;
};

/// A cable, a NIC or a switch, by what its failure does.
struct FabricPart {
  enum class Kind : std::uint8_t {
    port,   // joins a node to the fabric
    leaf,   // a switch with ports
    trunk,  // any other: it takes a share of the uplinks with it
  };

  Kind kind = Kind::trunk;
  std::uint64_t place = 0;  // the parts of one place stand in for each other
  std::optional<std::uint32_t>
      node;  // those that it can touch: of a node, a leaf, a pod, or else all
  std::optional<std::uint32_t> leaf;
  std::optional<std::uint32_t> pod;
  bool joins_pods = false;
  double share = 0;  // of a trunk
  std::vector<CableId> cables;
};

/// A cluster as a scheduler sees it. A leaf is the nodes that share a switch, or one on each rail.
struct FloorPlan {
  using Units = std::vector<std::vector<std::uint32_t>>;

  explicit FloorPlan(const Cluster& cluster);

  /// The part that is to `node`, or to its leaf, what this one is to its own.
  [[nodiscard]] const FabricPart& like(const FabricPart& part, std::uint32_t node) const;

  std::vector<std::int32_t> gpus;  // by node, as are the next two
  std::vector<std::uint32_t> leaf_of;
  std::vector<std::uint32_t>
      pool_of;   // spares serve an NVLink domain of several nodes, or else all
  Units leaves;  // of nodes
  Units pods;    // of leaves that share spines
  Units blocks;  // of nodes: the NVLink domains if they have several, and else the leaves
  std::vector<std::uint32_t> pod_of;  // by leaf
  std::vector<FabricPart> nics;
  std::vector<FabricPart> links;
  std::vector<FabricPart> switches;
  bool is_redundant = false;  // it has planes or failover, so that a job need not restart
  bool fails_over = false;

 private:
  void find_units(const Cluster& cluster, const std::vector<std::optional<std::uint32_t>>& node_at);
  void find_nics(const Cluster& cluster);
  void find_parts(const Cluster& cluster, const std::vector<std::optional<std::uint32_t>>& node_at);

  std::vector<std::optional<std::uint32_t>> leaf_at_;  // by vertex
  std::vector<std::optional<std::uint32_t>> pod_at_;   // of spines
};

}  // namespace collsim
