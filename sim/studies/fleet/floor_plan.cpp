#include "sim/studies/fleet/floor_plan.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Numbers the keys in the order in which they come, and gives each item's number.
std::vector<std::uint32_t> grouped(std::size_t items, const auto& key_of, FloorPlan::Units& units) {
  std::map<std::size_t, std::uint32_t> numbers;
  std::vector<std::uint32_t> unit_of;
  for (std::uint32_t item = 0; item < items; ++item) {
    unit_of.push_back(numbers.try_emplace(key_of(item), numbers.size()).first->second);
    units.resize(numbers.size());
    units[unit_of.back()].push_back(item);
  }
  return unit_of;
}

/// Above the leaves, the parts are taken to be shared evenly among the pods.
void share_out(std::vector<FabricPart>& parts, std::size_t pods) {
  std::map<std::uint64_t, double> counts;
  for (const FabricPart& part : parts) ++counts[part.place];
  for (FabricPart& part : parts) {
    const bool is_of_all = part.leaf || part.place == hash_of(Role::core, FabricPart::Kind::trunk);
    part.share = std::min((is_of_all ? 1.0 : pods) / counts[part.place], 1.0);
  }
}

}  // namespace

FloorPlan::FloorPlan(const Cluster& cluster)
    : is_redundant{cluster.fails_over || cluster.planes > 1},
      fails_over{cluster.fails_over},
      leaf_at_(cluster.vertices.size()),
      pod_at_(cluster.vertices.size()) {
  std::vector<std::optional<std::uint32_t>> node_at(cluster.vertices.size());
  for (std::uint32_t node = 0; node < cluster.nodes.size(); ++node) {
    gpus.push_back(static_cast<std::int32_t>(cluster.nodes[node].gpus.size()));
    for (const VertexId gpu : cluster.nodes[node].gpus) node_at[gpu] = node;
    for (const Nic& nic : cluster.nodes[node].nics) node_at[cluster.cables[nic.cable].a] = node;
  }
  find_units(cluster, node_at);
  find_nics(cluster);
  find_parts(cluster, node_at);
}

const FabricPart& FloorPlan::like(const FabricPart& part, std::uint32_t node) const {
  for (const std::vector<FabricPart>* parts : {&nics, &links, &switches}) {
    std::vector<const FabricPart*> own;
    std::vector<const FabricPart*> others;
    for (const FabricPart& one : *parts) {
      if (one.kind != part.kind) continue;
      if (one.node == part.node && one.leaf == part.leaf) own.push_back(&one);
      if (part.node ? one.node == node : one.leaf == leaf_of[node]) others.push_back(&one);
    }
    const std::size_t at = std::ranges::find(own, &part) - own.begin();
    if (at < std::min(own.size(), others.size())) return *others[at];
  }
  return part;  // NOLINT(bugprone-return-const-ref-from-parameter): it is one of the plan's own
}

void FloorPlan::find_units(const Cluster& cluster,
                           const std::vector<std::optional<std::uint32_t>>& node_at) {
  boost::disjoint_sets_with_storage<> joined{cluster.vertices.size()};
  const auto vertex_of = [&](std::uint32_t node) { return cluster.nodes[node].gpus.front(); };
  const auto each_link = [&](const auto& visit) {
    for (LinkId link = 0; link < cluster.links(); ++link) {
      if (cluster.cable_of(link).medium == Medium::network)
        visit(cluster.source(link), cluster.target(link));
    }
  };
  each_link([&](VertexId from, VertexId to) {
    if (node_at[from] && !node_at[to]) joined.union_set(vertex_of(*node_at[from]), to);
  });
  leaf_of = grouped(
      gpus.size(), [&](std::uint32_t node) { return joined.find_set(vertex_of(node)); }, leaves);
  each_link([&](VertexId from, VertexId to) {
    if (node_at[from] && !node_at[to]) leaf_at_[to] = leaf_of[*node_at[from]];
  });
  each_link([&](VertexId from, VertexId to) {
    if (leaf_at_[from] && !node_at[to]) joined.union_set(from, to);
  });
  pod_of = grouped(
      leaves.size(),
      [&](std::uint32_t leaf) { return joined.find_set(vertex_of(leaves[leaf].front())); }, pods);
  each_link([&](VertexId from, VertexId to) {
    if (leaf_at_[from] && !node_at[to]) pod_at_[to] = pod_of[*leaf_at_[from]];
  });
  pool_of =
      grouped(gpus.size(), [&](std::uint32_t node) { return cluster.nodes[node].domain; }, blocks);
  if (blocks.size() < gpus.size()) return;
  blocks = leaves;
  std::ranges::fill(pool_of, 0);
}

void FloorPlan::find_nics(const Cluster& cluster) {
  for (std::uint32_t node = 0; node < gpus.size(); ++node) {
    for (const Nic& nic : cluster.nodes[node].nics) {
      FabricPart& part = nics.emplace_back(
          FabricPart{FabricPart::Kind::port, hash_of(cluster.cables[nic.cable].a), node});
      for (CableId plane = 0; plane < cluster.planes; ++plane)
        part.cables.push_back(nic.cable + plane);
    }
  }
}

void FloorPlan::find_parts(const Cluster& cluster,
                           const std::vector<std::optional<std::uint32_t>>& node_at) {
  using enum FabricPart::Kind;
  std::vector<std::vector<CableId>> cables_at(cluster.vertices.size());
  for (CableId id = 0; id < cluster.cables.size(); ++id) {
    const auto& [a, b, medium, spec] = cluster.cables[id];
    if (medium != Medium::network) continue;
    cables_at[a].push_back(id);
    cables_at[b].push_back(id);
    const VertexId lower = node_at[a] || (!node_at[b] && leaf_at_[a]) ? a : b;
    const bool is_low = node_at[lower] || leaf_at_[lower];
    links.push_back({node_at[lower] ? port : trunk,
                     is_low ? hash_of(lower) : 0,
                     node_at[lower],
                     leaf_at_[lower],
                     is_low ? std::nullopt : std::max(pod_at_[a], pod_at_[b]),
                     !is_low,
                     0,
                     {id}});
  }
  for (VertexId vertex = 0; vertex < cables_at.size(); ++vertex) {
    if (node_at[vertex] || cables_at[vertex].empty()) continue;
    const auto own = leaf_at_[vertex];
    switches.push_back({own ? leaf : trunk,
                        own ? hash_of(*own, leaf) : hash_of(cluster.vertices[vertex].role, trunk),
                        {},
                        own,
                        pod_at_[vertex],
                        !own && !pod_at_[vertex],
                        0,
                        cables_at[vertex]});
  }
  share_out(links, pods.size());
  share_out(switches, pods.size());
}

}  // namespace collsim
