#include "sim/libraries/algorithms/islands.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace collsim {
namespace {

/// An island's possible heads, by a number that is equal for those on one rail.
using RailMap = std::map<std::uint32_t, Rank>;

template <class Key>
std::vector<Island> grouped(std::span<const VertexId> ranks, const Key& key_of) {
  std::vector<Island> islands;
  std::unordered_map<std::uint32_t, std::size_t> index;
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    const auto [entry, is_new] = index.try_emplace(key_of(ranks[rank]), islands.size());
    if (is_new) islands.emplace_back();
    islands[entry->second].ranks.push_back(rank);
  }
  return islands;
}

std::size_t rails_of(const Node& node) {
  return std::min(node.gpus.size(), node.nics.empty() ? ~0UL : node.nics.size());
}

/// A domain's later nodes go on counting.
RailMap find_rails(const Cluster& cluster, std::span<const VertexId> gpus, Island& island) {
  std::uint32_t first_node = cluster.node_of[gpus[island.ranks.front()]];
  for (const Rank rank : island.ranks)
    first_node = std::min(first_node, cluster.node_of[gpus[rank]]);
  RailMap rails;
  for (const Rank rank : island.ranks) {
    const Node& node = cluster.node(gpus[rank]);
    const std::size_t nodes_before = cluster.node_of[gpus[rank]] - first_node;
    island.rails.push_back(nodes_before * rails_of(node) + rail_in_host(node, gpus[rank]));
    rails.try_emplace(island.rails.back(), rank);
  }
  return rails;
}

/// Heads are on the rails that all islands have, or failing those on each island's first rails.
void choose_heads(const Cluster& cluster, std::span<const VertexId> gpus,
                  std::vector<Island>& islands) {
  std::vector<RailMap> rails;
  std::map<std::uint32_t, std::size_t> islands_on;
  std::size_t fewest = gpus.size();
  for (Island& island : islands) {
    rails.push_back(find_rails(cluster, gpus, island));
    fewest = std::min(fewest, rails.back().size());
    for (const auto& [rail, rank] : rails.back()) ++islands_on[rail];
  }
  std::erase_if(islands_on, [&](const auto& entry) { return entry.second < islands.size(); });
  for (std::size_t index = 0; index < islands.size(); ++index) {
    std::vector<Rank>& heads = islands[index].heads;
    for (const auto& [rail, rank] : rails[index]) {
      if (islands_on.empty() ? heads.size() < fewest : islands_on.contains(rail)) {
        heads.push_back(rank);
      }
    }
  }
}

}  // namespace

std::uint32_t rail_in_host(const Node& node, VertexId gpu) {
  const std::size_t slot = std::ranges::find(node.gpus, gpu) - node.gpus.begin();
  return ((slot + 1) * rails_of(node) - 1) / node.gpus.size();
}

std::vector<Island> nvlink_islands(const Cluster& cluster, std::span<const VertexId> ranks) {
  auto islands = grouped(ranks, [&](VertexId gpu) { return cluster.node(gpu).domain; });
  choose_heads(cluster, ranks, islands);
  return islands;
}

std::vector<Island> close_islands(const Cluster& cluster, std::span<const VertexId> ranks) {
  auto islands = nvlink_islands(cluster, ranks);
  if (islands.size() < ranks.size()) return islands;

  std::vector<LinkId> widest(cluster.gpus(), cluster.links());
  for (LinkId link = 0; link < cluster.links(); ++link) {
    if (!cluster.is_gpu(cluster.source(link))) continue;
    LinkId& best = widest[cluster.source(link)];
    if (best == cluster.links() ||
        cluster.cable_of(link).spec.bandwidth > cluster.cable_of(best).spec.bandwidth) {
      best = link;
    }
  }
  islands = grouped(ranks, [&](VertexId gpu) {
    const bool on_a_switch =
        widest[gpu] < cluster.links() && !cluster.is_gpu(cluster.target(widest[gpu]));
    return on_a_switch ? cluster.target(widest[gpu]) : gpu;
  });
  std::size_t fewest = ranks.size();
  for (const Island& island : islands) fewest = std::min(fewest, island.ranks.size());
  for (Island& island : islands)
    island.heads.assign(island.ranks.begin(), island.ranks.begin() + fewest);
  return islands;
}

}  // namespace collsim
