#include "topologies/survey.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace collsim {
namespace {

/// Up to here a maximum flow takes about a second at most.
constexpr std::size_t most_cables_for_bisection = 1'000'000;

Role tier_of(const Cluster& cluster, VertexId vertex) {
  const Role role = cluster.vertices[vertex].role;
  return role == Role::shared_nic ? Role::gpu : role;
}

std::int64_t count_role(const Cluster& cluster, Role role) {
  return std::ranges::count(cluster.vertices, role, &Vertex::role);
}

std::int64_t count_nvlink_domains(const Cluster& cluster) {
  std::map<std::uint32_t, std::size_t> gpus_by_domain;
  for (const Node& node : cluster.nodes) gpus_by_domain[node.domain] += node.gpus.size();
  return std::ranges::count_if(gpus_by_domain, [](const auto& entry) { return entry.second > 1; });
}

std::vector<CableGroup> group_cables(const Cluster& cluster) {
  std::map<std::tuple<Medium, Role, Role, Bandwidth>, std::int64_t> counts;
  for (const Cable& cable : cluster.cables) {
    if (cable.medium == Medium::pcie) continue;
    const auto [lower, upper] = std::minmax({tier_of(cluster, cable.a), tier_of(cluster, cable.b)});
    ++counts[{cable.medium, lower, upper, cable.spec.bandwidth}];
  }
  std::vector<CableGroup> groups;
  for (const auto& [kind, count] : counts) {
    const auto& [medium, lower, upper, bandwidth] = kind;
    groups.push_back({medium, lower, upper, bandwidth, count});
  }
  return groups;
}

std::optional<double> worst_oversubscription(const Cluster& cluster) {
  struct Ports {
    Bandwidth down;
    Bandwidth up;
  };
  std::map<VertexId, Ports> leaves;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    if (tier_of(cluster, cluster.source(link)) != Role::leaf) continue;
    Ports& ports = leaves[cluster.source(link)];
    Bandwidth& side = tier_of(cluster, cluster.target(link)) == Role::gpu ? ports.down : ports.up;
    side = side + cluster.cable_of(link).spec.bandwidth;
  }
  std::optional<double> worst;
  for (const auto& [leaf, ports] : leaves) {
    if (ports.up > Bandwidth{}) worst = std::max(worst.value_or(0), ports.down / ports.up);
  }
  return worst;
}

}  // namespace

Survey survey(const Cluster& cluster) {
  Survey result{.gpus = cluster.gpus(),
                .nodes = std::ssize(cluster.nodes),
                .nvlink_domains = count_nvlink_domains(cluster),
                .nvswitches = count_role(cluster, Role::nvswitch),
                .leaves = count_role(cluster, Role::leaf),
                .spines = count_role(cluster, Role::spine),
                .cores = count_role(cluster, Role::core),
                .cable_groups = group_cables(cluster),
                .oversubscription = worst_oversubscription(cluster)};
  for (const CableGroup& group : result.cable_groups) result.cables += group.count;
  if (cluster.gpus() > 1 && cluster.cables.size() <= most_cables_for_bisection) {
    result.bisection = max_flow_across(cluster, cluster.gpus() / 2);
  }
  return result;
}

std::optional<VertexId> first_unreachable_gpu(const Cluster& cluster) {
  const std::vector<VertexId> parts = connected_parts(cluster);
  std::vector<VertexId> gpus_in_part(parts.size());
  for (VertexId gpu = 0; gpu < cluster.gpus(); ++gpu) ++gpus_in_part[parts[gpu]];

  VertexId on_mainland = 0;
  for (VertexId gpu = 0; gpu < cluster.gpus(); ++gpu) {
    if (gpus_in_part[parts[gpu]] > gpus_in_part[parts[on_mainland]]) on_mainland = gpu;
  }
  for (VertexId gpu = 0; gpu < cluster.gpus(); ++gpu) {
    if (parts[gpu] != parts[on_mainland]) return gpu;
  }
  return std::nullopt;
}

}  // namespace collsim
