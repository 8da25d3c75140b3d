#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/libraries/algorithms/islands.hpp"
#include "sim/libraries/nccl/settings.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// All that NCCL sees of the hardware around one GPU. It never sees the switch fabric.
struct GpuPorts {
  std::optional<VertexId> nvswitch;
  Bandwidth nvlink;  // nominal: to the switch, or in a mesh to one peer
  VertexId nic = 0;  // the GPU itself, or the NIC that it shares
  std::uint32_t nics = 0;
  Bandwidth network;  // nominal, of all those NICs
  Duration network_latency{};
  Bandwidth bridge;         // to one peer, where `nvswitch` is PCIe
  VertexId bridged_to = 0;  // the first GPU of its group
};

/// By GPU.
std::vector<GpuPorts> gpu_ports(const Cluster& cluster);

/// How NCCL lays a communicator over the hardware, after its graph/search.cc and graph/connect.cc.
/// It finds n paths of equal speed through each node, and runs two channels on each.
/// To NCCL, an NVLink domain is one node.
class Layout {
 public:
  Layout(const Cluster& cluster, std::span<const GpuPorts> ports, std::span<const VertexId> gpus,
         const NcclSettings& settings);

  /// The order in which a channel visits one island. It starts and ends beside NICs.
  [[nodiscard]] std::vector<Rank> chain(std::size_t island, std::uint32_t channel) const;
  /// Every other island is passed backwards, so that each hop between two stays on its rail.
  [[nodiscard]] std::vector<Rank> ring(std::uint32_t channel) const;
  /// PXN: the GPU of the sender's host that is on the receiver's rail, or else the sender.
  [[nodiscard]] Rank relay(Rank from, Rank to) const;

  [[nodiscard]] std::size_t nodes() const { return islands.size(); }
  [[nodiscard]] std::size_t heads() const { return islands.front().heads.size(); }
  [[nodiscard]] bool all_are_heads() const { return nodes() * heads() == rank_info.size(); }

  struct RankInfo {
    const GpuPorts* ports = nullptr;
    std::uint32_t island = 0;
    std::uint32_t position = 0;  // in it
    std::uint32_t host = 0;
    std::uint32_t rail = 0;  // of the host's
  };

  std::vector<Island> islands;
  std::vector<RankInfo> rank_info;  // by rank
  std::size_t gpus_per_node = 1;    // in the largest island
  bool switched = true;             // every rank has an NVSwitch
  // What the search plans with.
  Bandwidth nvlink = unlimited;
  Bandwidth rail;
  std::uint32_t paths = 1;
  Bandwidth path_rate;
  std::uint32_t channels = 1;

 private:
  void use_bridges(bool are_switched);
  void search(const TunerTable& tuner);

  std::vector<GpuPorts> bridged_ports_;
};

/// One collective on one communicator: what every part of the model looks at.
struct Call {
  const Cluster& cluster;
  const NcclSettings& settings;
  const Layout& layout;
  const Collective& collective;
  std::span<const LinkId> down;  // links that a switch's tree must avoid
};

}  // namespace collsim
