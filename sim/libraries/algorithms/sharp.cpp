#include "sim/libraries/algorithms/sharp.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_map>

#include "sim/schedule/schedule.hpp"

namespace collsim {
namespace {

// Graham et al., "Scalable Hierarchical Aggregation Protocol (SHArP)", 2016.

constexpr std::uint32_t out_of_reach = std::numeric_limits<std::uint32_t>::max();

}  // namespace

AggregationPlanner::AggregationPlanner(const Cluster& cluster, std::span<const LinkId> down)
    : cluster_{cluster}, trees_at_(cluster.vertices.size()) {
  std::vector<bool> broken(cluster.cables.size());
  for (const LinkId link : down) broken[link / 2] = true;
  neighbours_ = Jagged<VertexId>::filed(cluster.vertices.size(), [&](const auto& file) {
    for (LinkId link = 0; link < cluster.links(); ++link) {
      if (broken[link / 2] || cluster.cable_of(link).medium == Medium::nvlink) continue;
      file(cluster.source(link), cluster.target(link));
    }
  });
}

InvalidConfig AggregationPlanner::no_switch_reduces() const {
  if (std::ranges::max(trees_at_) == cluster_.sharp.trees) {
    return {"collective.algorithm", "sharp needs a tree for each rail, and the switches are full",
            "raise the switches' 'trees', or use fewer rails"};
  }
  const bool any = std::ranges::any_of(cluster_.vertices, &Vertex::reduces);
  return {"collective.algorithm",
          any ? "sharp needs a reducing switch that reaches all the ranks of a rail, and none does"
              : "sharp needs a switch that reduces, and this cluster has none",
          "the ranks need switches between them, and those or their network 'sharp: true'"};
}

AggregationPlanner::Distances AggregationPlanner::distances_from(VertexId start) const {
  Distances distances(cluster_.vertices.size(), out_of_reach);
  distances[start] = 0;
  std::vector reached{start};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const VertexId at = reached[next];
    for (const VertexId neighbour : neighbours_[at]) {
      if (distances[neighbour] != out_of_reach) continue;
      distances[neighbour] = distances[at] + 1;
      if (!cluster_.is_gpu(neighbour)) reached.push_back(neighbour);
    }
  }
  return distances;
}

// A few far GPUs bound every switch's radius from below, so not all need to be searched from.
std::optional<VertexId> AggregationPlanner::centre(std::span<const VertexId> gpus,
                                                   std::uint32_t rail) const {
  Distances radius(cluster_.vertices.size(), 0);
  for (VertexId far = gpus.front();;) {
    std::ranges::transform(radius, distances_from(far), radius.begin(), std::ranges::max);
    std::vector<VertexId> best;
    for (VertexId at = cluster_.gpus(); at < radius.size(); ++at) {
      if (!can_reduce(at) || radius[at] == out_of_reach) continue;
      if (!best.empty() && radius[at] < radius[best.front()]) best.clear();
      if (best.empty() || radius[at] == radius[best.front()]) best.push_back(at);
    }
    if (best.empty()) return std::nullopt;

    const VertexId candidate = best[rail % best.size()];
    const Distances distances = distances_from(candidate);
    far = std::ranges::max(gpus, {}, [&](VertexId gpu) { return distances[gpu]; });
    if (distances[far] == radius[candidate]) return candidate;
  }
}

Tree AggregationPlanner::plan(ScheduleBuilder& builder, std::span<const Member> leaves,
                              std::uint32_t rail) {
  std::vector<VertexId> gpus;
  for (const Member& leaf : leaves) gpus.push_back(builder.vertex_of(leaf.who));
  const std::optional<VertexId> root = centre(gpus, rail);
  if (!root) throw no_switch_reduces();
  const Distances distances = distances_from(*root);

  Tree tree{.members = {leaves.begin(), leaves.end()},
            .parents = Parents(leaves.size(), no_parent)};
  std::unordered_map<VertexId, std::uint32_t> position_of;
  const auto step_up = [&](VertexId from) {
    return std::ranges::min(neighbours_[from], {}, [&](VertexId to) {
      const bool nearer = !cluster_.is_gpu(to) && distances[to] + 1 == distances[from];
      return std::tuple{!nearer, !position_of.contains(to), !can_reduce(to),
                        (to + rail) % neighbours_[from].size()};
    });
  };
  for (std::uint32_t leaf = 0; leaf < leaves.size(); ++leaf) {
    std::uint32_t child = leaf;
    for (VertexId at = gpus[leaf]; at != *root;) {
      at = step_up(at);
      if (!can_reduce(at)) continue;
      const auto [entry, is_new] = position_of.try_emplace(at, tree.members.size());
      tree.parents[child] = entry->second;
      if (!is_new) break;
      child = tree.add({.who = builder.enlist(at)}, no_parent);
    }
  }
  for (const auto& [at, position] : position_of) ++trees_at_[at];
  return tree;
}

Tree sharp_tree(ScheduleBuilder& builder, AggregationPlanner& planner,
                std::span<const Island> islands, std::uint32_t rail) {
  std::vector<Rank> heads;
  for (const Island& island : islands) heads.push_back(island.heads[rail]);
  Tree tree = planner.plan(builder, with_inputs(heads), rail);
  for (std::uint32_t at = 0; at < islands.size(); ++at) {
    for (const Rank rank : islands[at].ranks) {
      if (rank != heads[at]) tree.add({rank, ScheduleBuilder::input(rank)}, at);
    }
  }
  return tree;
}

std::optional<std::string> beyond_the_switches(const SharpSpec& sharp,
                                               const Collective& collective) {
  const auto lacks = [&](const std::vector<std::string>& listed, std::string_view name) {
    return reduces(collective.op) && !listed.empty() && std::ranges::count(listed, name) == 0;
  };
  const std::string_view type = name_of(collective.type);
  const std::string_view reduction = name_of(collective.reduction);
  if (lacks(sharp.types, type)) return "the switches do not reduce " + std::string{type};
  if (lacks(sharp.reductions, reduction)) return "the switches have no " + std::string{reduction};
  return std::nullopt;
}

void charge_for_switches(Schedule& schedule, const Cluster& cluster) {
  const SharpSpec& sharp = cluster.sharp;
  if (sharp.bandwidth == unlimited && sharp.latency == Duration{}) return;
  set_transports(schedule, [&](const Connection& connection) {
    TransportCost transport = schedule.transports[connection.transport];
    if (connection.reduced_on_arrival &&
        cluster.vertices[schedule.participants[connection.to]].reduces) {
      transport.ceiling = std::min(transport.ceiling, sharp.bandwidth);
      transport.latency = extended(transport.latency, sharp.latency);
    }
    return transport;
  });
}

}  // namespace collsim
