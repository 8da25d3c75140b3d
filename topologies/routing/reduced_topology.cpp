#include "topologies/routing/reduced_topology.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "topologies/hash.hpp"
#include "topologies/routing/refine.hpp"

namespace collsim {
namespace {

/// Equal for cables of one kind that lie among equal parallel cables.
std::vector<std::uint64_t> cable_labels(const Cluster& cluster, const Jagged<LinkId>& ports,
                                        std::span<const LinkId> distinct) {
  std::map<LinkSpec, std::size_t> specs;
  std::vector<std::uint64_t> own;
  own.reserve(cluster.cables.size());
  for (const Cable& cable : cluster.cables) {
    own.push_back(hash_of(specs.try_emplace(cable.spec, specs.size()).first->second, cable.medium));
  }
  for (const LinkId link : distinct) own[link / 2] = hash_of(link / 2);

  std::vector<std::uint64_t> labels(own.size());
  std::vector<std::uint64_t> trunk(cluster.vertices.size());
  for (VertexId vertex = 0; vertex < cluster.vertices.size(); ++vertex) {
    for (const LinkId link : ports[vertex]) trunk[cluster.target(link)] += own[link / 2];
    for (const LinkId link : ports[vertex]) {
      labels[link / 2] = hash_of(own[link / 2], trunk[cluster.target(link)]);
    }
    for (const LinkId link : ports[vertex]) trunk[cluster.target(link)] = 0;
  }
  return labels;
}

Partition group_switches(const Cluster& cluster, const Distinctions& distinctions,
                         std::span<const std::uint64_t> labels) {
  std::vector<std::uint64_t> colours(cluster.vertices.size());
  const auto set_apart = [&](VertexId vertex) { colours[vertex] = std::uint64_t{vertex} + 1; };
  for (VertexId gpu = 0; gpu < cluster.gpus(); ++gpu) set_apart(gpu);
  for (const VertexId vertex : distinctions.vertices) set_apart(vertex);
  for (const LinkId link : distinctions.links) {
    set_apart(cluster.source(link));
    set_apart(cluster.target(link));
  }
  const auto observers = Jagged<Observer>::filed(colours.size(), [&](const auto& file) {
    for (LinkId link = 0; link < cluster.links(); ++link) {
      const VertexId observer = cluster.source(link);
      if (colours[observer] != 0) continue;
      file(cluster.target(link), {observer, static_cast<std::uint32_t>(labels[link / 2])});
    }
  });
  return refine(std::move(colours), observers);
}

}  // namespace

Jagged<LinkId> ports_of(const Cluster& cluster) {
  return Jagged<LinkId>::filed(cluster.vertices.size(), [&](const auto& file) {
    for (LinkId link = 0; link < cluster.links(); ++link) file(cluster.source(link), link);
  });
}

ReducedTopology::ReducedTopology(const Cluster& cluster, const Distinctions& distinctions)
    : cluster_{cluster}, ports_{ports_of(cluster)} {
  const std::vector<std::uint64_t> labels = cable_labels(cluster, ports_, distinctions.links);
  Partition groups = group_switches(cluster, distinctions, labels);
  group_of_ = std::move(groups.class_of);
  members_.resize(groups.first_member.size());
  for (VertexId vertex = 0; vertex < cluster.vertices.size(); ++vertex) {
    ++members_[group_of_[vertex]];
    std::ranges::sort(ports_[vertex], {}, [&](LinkId link) {
      return std::tuple{~group_of_[cluster.target(link)], labels[link / 2], link};
    });
  }
  for (const VertexId vertex : groups.first_member) bundle_ports(vertex, labels);
}

void ReducedTopology::bundle_ports(VertexId vertex, std::span<const std::uint64_t> labels) {
  const std::span<const LinkId> links = ports(vertex);
  for (std::uint32_t port = 0; port < links.size();) {
    const VertexId neighbour = cluster_.target(links[port]);
    Bundle bundle{.to = group_of_[neighbour], .link = links[port], .first_port = port};
    while (port < links.size() && group_of_[cluster_.target(links[port])] == bundle.to &&
           labels[links[port] / 2] == labels[bundle.link / 2]) {
      ++port;
    }
    bundle.ports = port - bundle.first_port;
    const auto group_ahead = [&](LinkId link) { return group_of_[cluster_.target(link)]; };
    for (const LinkId link :
         std::ranges::equal_range(links, bundle.to, std::greater{}, group_ahead)) {
      if (cluster_.target(link) != neighbour) continue;
      bundle.trunk = bundle.trunk + cluster_.cable_of(link).spec.bandwidth;
    }
    bundles_.push(bundle);
  }
  bundles_.end_row();
}

std::span<const Bundle> ReducedTopology::bundles(GroupId from, GroupId to) const {
  const auto found = std::ranges::equal_range(bundles(from), to, std::greater{}, &Bundle::to);
  return {found.begin(), found.end()};
}

}  // namespace collsim
