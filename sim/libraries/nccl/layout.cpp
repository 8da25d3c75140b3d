#include "sim/libraries/nccl/layout.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

// The shares of the nominal rates that the search counts on.
constexpr double planned_nvlink = 0.8;
constexpr double planned_network = 0.96;
constexpr std::size_t most_paths_between_nodes = 16;
constexpr Bandwidth fastest_path = 48_GBps;  // so a NIC of 800 Gb/s carries two
constexpr std::size_t most_nvls_heads = 32;

/// Step `step` of 0, 1, -1, 2, -2, ... from `start`. For an even `size`, the walks from all starts
/// take each ordered pair once (Williams, 1949), and so load a mesh evenly.
std::size_t zigzag(std::size_t start, std::size_t step, std::size_t size) {
  return (step % 2 == 1 ? start + (step + 1) / 2 : start + size - step / 2) % size;
}

/// Walecki's rings: a zigzag through all ranks but one, closed through that one. With their
/// reverses they take each ordered pair equally often.
std::vector<Rank> ring_in_mesh(std::span<const Rank> ranks, std::size_t number) {
  const std::size_t others = ranks.size() - 1;
  std::vector<Rank> order{ranks.front()};
  for (std::size_t step = 0; step < others; ++step) {
    order.push_back(ranks[1 + zigzag(number / 2 % others, step, others)]);
  }
  if (number % 2 == 1) std::reverse(order.begin() + 1, order.end());
  return order;
}

}  // namespace

std::vector<GpuPorts> gpu_ports(const Cluster& cluster) {
  std::vector<GpuPorts> ports(cluster.vertices.size());
  for (VertexId vertex = 0; vertex < ports.size(); ++vertex)
    ports[vertex].nic = ports[vertex].bridged_to = vertex;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const auto& [a, b, medium, spec] = cluster.cable_of(link);
    GpuPorts& own = ports[cluster.source(link)];
    const VertexId other = cluster.target(link);
    if (medium == Medium::pcie) {
      own.nic = other;
    } else if (medium == Medium::network) {
      ++own.nics;
      own.network = own.network + spec.bandwidth;
      own.network_latency = spec.latency;
    } else if (cluster.is_gpu(other) && cluster.pcie.joins_gpus) {
      own.bridge = spec.bandwidth;
      own.bridged_to = std::min(own.bridged_to, other);
    } else if (cluster.is_gpu(other)) {
      own.nvlink = std::max(own.nvlink, spec.bandwidth);
    } else {
      own.nvswitch = other;
      own.nvlink = own.nvlink + spec.bandwidth;
    }
  }
  for (VertexId gpu = 0; gpu < cluster.gpus(); ++gpu) {
    const GpuPorts& nic = ports[ports[gpu].nic];
    ports[gpu].nics = nic.nics;
    ports[gpu].network = nic.network;
    ports[gpu].network_latency = nic.network_latency;
  }
  ports.resize(cluster.gpus());
  return ports;
}

Layout::Layout(const Cluster& cluster, std::span<const GpuPorts> ports,
               std::span<const VertexId> gpus, const NcclSettings& settings)
    : islands{nvlink_islands(cluster, gpus)}, rank_info(gpus.size()) {
  for (std::uint32_t island = 0; island < islands.size(); ++island) {
    const std::vector<Rank>& ranks = islands[island].ranks;
    gpus_per_node = std::max(gpus_per_node, ranks.size());
    for (std::uint32_t position = 0; position < ranks.size(); ++position) {
      const VertexId gpu = gpus[ranks[position]];
      const Node& host = cluster.node(gpu);
      rank_info[ranks[position]] = {&ports[gpu], island, position, cluster.node_of[gpu],
                                    rail_in_host(host, gpu)};
      switched = switched && ports[gpu].nvswitch;
    }
  }
  if (cluster.pcie.joins_gpus && gpus_per_node > 1) use_bridges(cluster.pcie.has_switched_groups);
  // Only NVLS has heads in a single node, and they need no NIC.
  std::vector<Rank>& first_heads = islands.front().heads;
  if (nodes() == 1) first_heads = islands.front().ranks;
  for (Island& island : islands)
    island.heads.resize(std::min(island.heads.size(), most_nvls_heads));
  search(settings.gpu.tuner);
  // The maximum truncates, and then the minimum replicates.
  channels = std::max(std::min<int>(channels, settings.most_channels), settings.fewest_channels);
}

/// Ranks that all share NVLink within their nodes use it. Otherwise PCIe sets the pace.
void Layout::use_bridges(bool are_switched) {
  const auto is_bridged = [&](const RankInfo& one) {
    return one.ports->bridged_to == rank_info[islands[one.island].ranks.front()].ports->bridged_to;
  };
  if (!std::ranges::all_of(rank_info, is_bridged)) return;
  switched = are_switched;
  bridged_ports_.reserve(rank_info.size());
  for (RankInfo& one : rank_info) {
    GpuPorts& ports = bridged_ports_.emplace_back(*one.ports);
    if (!are_switched) ports.nvswitch.reset();
    ports.nvlink = std::max(ports.nvlink, ports.bridge);
    one.ports = &ports;
  }
}

void Layout::search(const TunerTable& tuner) {
  const GpuPorts& head = *rank_info[islands.front().heads.front()].ports;
  const std::size_t peers = gpus_per_node - 1;
  if (peers > 0) nvlink = head.nvlink * planned_nvlink * (switched ? 1.0 : peers);
  rail = head.network * planned_network;
  if (nodes() == 1 && peers > 0) {
    // A mesh needs whole sets of rings.
    const std::size_t set = switched ? 1 : peers;
    const double most = std::max(1.0, std::floor(most_nccl_channels / 2.0 / set));
    paths = set * std::clamp(std::round(nvlink / tuner.path_bandwidth / set), 1.0, most);
    path_rate = nvlink / paths;
  } else if (nodes() > 1) {
    const double most_a_rail = std::max<std::size_t>(most_paths_between_nodes / heads(), 1);
    const double a_rail = std::clamp(std::round(rail / fastest_path), 1.0, most_a_rail);
    paths = std::min<std::size_t>(heads() * a_rail, most_paths_between_nodes);
    // A ring's hop out of the node spares one GPU's NVLink.
    path_rate =
        std::min(rail / a_rail, nvlink * gpus_per_node / std::max<std::size_t>(peers, 1) / paths);
    if (paths <= 4 && path_rate >= 25_GBps) {
      paths *= 2;
      path_rate = path_rate / 2;
    }
  } else {
    path_rate = tuner.path_bandwidth;
  }
  channels = 2 * paths;
  if (nodes() > 1 && tuner.hopper_or_later && path_rate > 45_GBps && channels < 16) channels *= 2;
  channels = std::min<std::uint32_t>(channels, most_nccl_channels);
}

std::vector<Rank> Layout::chain(std::size_t island, std::uint32_t channel) const {
  const auto& [ranks, rails, its_heads] = islands[island];
  if (nodes() == 1) return switched || ranks.size() < 3 ? ranks : ring_in_mesh(ranks, channel);
  const std::size_t path = channel % paths;
  const std::size_t first = paths > heads() ? path % heads() : path * heads() / paths;
  std::vector<Rank> order(ranks.size());
  for (std::size_t step = 0; step < order.size(); ++step) {
    order[step] = ranks[zigzag(rank_info[its_heads[first]].position, step, order.size())];
  }
  // It ends at a head too, so that channels leave by as many NICs as they enter by.
  if (heads() > 1) {
    const Rank last = its_heads[(first + (heads() + 1) / 2) % heads()];
    std::swap(*std::ranges::find(order, last), order.back());
  }
  return order;
}

std::vector<Rank> Layout::ring(std::uint32_t channel) const {
  std::vector<Rank> order;
  order.reserve(rank_info.size());
  for (std::size_t island = 0; island < nodes(); ++island) {
    const std::vector<Rank> inside = chain(island, channel);
    order.insert(order.end(), inside.begin(), inside.end());
    if (island % 2 == 1) std::reverse(order.end() - std::ssize(inside), order.end());
  }
  return order;
}

Rank Layout::relay(Rank from, Rank to) const {
  const RankInfo& own = rank_info[from];
  const std::uint32_t wanted = rank_info[to].rail;
  if (own.rail == wanted) return from;
  const std::vector<Rank>& near = islands[own.island].ranks;
  const auto found = std::ranges::find_if(near, [&](Rank other) {
    return rank_info[other].host == own.host && rank_info[other].rail == wanted;
  });
  return found == near.end() ? from : *found;
}

}  // namespace collsim
