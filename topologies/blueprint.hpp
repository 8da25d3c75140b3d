#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

enum class Interconnect : std::uint8_t { switched, mesh, pcie };

/// The link of each GPU and each NIC, and what lies between two of them.
struct PcieSpec {
  enum class Path : std::uint8_t { switched, root };

  int generation = 5;
  int lanes = 16;
  Path path = Path::switched;
  bool limits_nics = false;  // otherwise the host is taken to be built for them
};

struct NodeSpec {
  std::string gpu_model;
  int gpus = 1;
  int nics = 1;
  Interconnect interconnect = Interconnect::switched;
  /// A GPU's whole NVLink: one cable to the switch, or shared evenly among its peers in a mesh.
  LinkSpec nvlink;
  /// The most that one pair in a mesh gets, where the wiring is fixed whatever the GPU count.
  Bandwidth mesh_link_bandwidth = unlimited;
  Bandwidth reduce_bandwidth = unlimited;
  PcieSpec pcie;
  /// Where PCIe joins the GPUs: those that NVLink joins too, and each one's total over it.
  std::vector<std::vector<int>> bridges;
  Bandwidth bridge_bandwidth;
  bool bridges_switch = false;
};

enum class NetworkType : std::uint8_t {
  single_switch,
  leaf_spine,
  fat_tree,
  rail_optimized,
  rail_only,
  dragonfly,
  torus,
  full_mesh,
};

/// The cables that leave a tier of switches upward; what is unset is as on the tier below.
struct UplinkSpec {
  double oversubscription = 1;
  std::optional<Bandwidth> bandwidth;
  std::optional<Duration> latency;
  std::optional<Distribution> jitter;
};

struct NetworkSpec {
  NetworkType type = NetworkType::single_switch;
  Transport transport = Transport::infiniband;
  std::string switch_model;
  std::string nic_model;
  LinkSpec link;   // of a NIC
  int planes = 1;  // separate fabrics, over which each NIC is split evenly
  int switch_ports = 64;
  UplinkSpec above_leaves;
  UplinkSpec above_spines;
  UplinkSpec above_cores;
  std::optional<SharpSpec> sharp;
  std::optional<int> nodes_per_leaf;    // leaf_spine and dragonfly
  std::optional<int> leaves_per_group;  // dragonfly
  std::vector<int> dimensions;          // torus; when empty, as near a cube as the nodes allow
};

/// Equal shares of the nodes, each with the whole network, and each pair joined by one link.
struct SiteSpec {
  int count = 1;
  LinkSpec link;
};

/// A cluster told by its counts, not cable by cable.
struct Blueprint {
  std::int64_t nodes = 1;
  NodeSpec node;
  int nodes_per_nvlink_domain = 1;
  std::optional<NetworkSpec> network;
  SiteSpec sites;
  Routing routing = Routing::ecmp;
};

struct ClusterLimits {
  std::int64_t gpus = std::int64_t{1} << 21;
  std::int64_t cables = std::int64_t{1} << 24;
};

/// Throws InvalidConfig, before allocating, for a cluster past a limit or that cannot be wired.
Cluster build_cluster(const Blueprint& blueprint, const ClusterLimits& limits = {});

/// How many tiers of cables run between switches, in a blueprint that can be built. None for a type
/// of network that never has any.
std::optional<std::size_t> uplink_tiers(const Blueprint& blueprint);

}  // namespace collsim
