#include "topologies/generators/builder.hpp"

#include <numeric>
#include <utility>

#include "topologies/hosts.hpp"

namespace collsim {
namespace {

bool shares_nics(const Blueprint& blueprint) {
  return blueprint.network && blueprint.node.nics < blueprint.node.gpus;
}

std::int64_t gpus_per_domain(const Blueprint& blueprint) {
  return std::int64_t{blueprint.nodes_per_nvlink_domain} * blueprint.node.gpus;
}

double cables_within_domains(const Blueprint& blueprint) {
  const std::int64_t gpus = blueprint.nodes * blueprint.node.gpus;
  const std::int64_t domain = gpus_per_domain(blueprint);
  const std::int64_t full_domains = gpus / domain;
  return full_domains * nvlink_cables(blueprint.node, domain) +
         nvlink_cables(blueprint.node, gpus % domain) + (shares_nics(blueprint) ? gpus : 0);
}

std::string_view switch_prefix(Role role) {
  switch (role) {
    case Role::leaf: return "leaf";
    case Role::spine: return "spine";
    default: return "core";
  }
}

}  // namespace

ClusterBuilder::ClusterBuilder(const Blueprint& blueprint, const ClusterLimits& limits,
                               double network_cables)
    : blueprint_{blueprint} {
  const double cables = cables_within_domains(blueprint) + network_cables;
  refuse_past_limit(cables, limits.cables, "links", "--max-links");
  cluster_.cables.reserve(static_cast<std::size_t>(cables));

  cluster_.routing = blueprint.routing;
  describe_hosts(cluster_, blueprint.node);
  if (blueprint.network) {
    cluster_.transport = blueprint.network->transport;
    cluster_.switch_model = blueprint.network->switch_model;
    cluster_.nic_model = blueprint.network->nic_model;
    cluster_.sharp = blueprint.network->sharp.value_or(SharpSpec{});
  }

  add_nodes();
  if (shares_nics(blueprint)) add_shared_nics();
  const std::int64_t domain = gpus_per_domain(blueprint);
  for (std::int64_t first = 0; first < cluster_.gpus(); first += domain) {
    std::vector<VertexId> gpus(std::min(domain, cluster_.gpus() - first));
    std::iota(gpus.begin(), gpus.end(), static_cast<VertexId>(first));
    join_by_nvlink(cluster_, blueprint.node, gpus, first / domain);
  }
}

void ClusterBuilder::add_nodes() {
  cluster_.nodes.reserve(blueprint_.nodes);
  for (std::uint32_t index = 0; index < blueprint_.nodes; ++index) {
    add_host(cluster_, fmt::format("node{}", index), blueprint_.node.gpus,
             index / blueprint_.nodes_per_nvlink_domain);
  }
}

// These vertices follow the GPUs, by node and then by rail, which is how `port` finds them.
void ClusterBuilder::add_shared_nics() {
  const int nics = blueprint_.node.nics;
  for (const Node& node : cluster_.nodes) {
    for (int rail = 0; rail < nics; ++rail) {
      add_shared_nic(cluster_, node, rail, nics, blueprint_.network->link.bandwidth);
    }
  }
}

VertexId ClusterBuilder::add_vertex(Vertex vertex) {
  cluster_.vertices.push_back(std::move(vertex));
  return static_cast<VertexId>(cluster_.vertices.size() - 1);
}

VertexId ClusterBuilder::add_switch(Role role) {
  const std::int64_t number = switches_by_role_.at(static_cast<std::size_t>(role))++;
  return add_vertex({.name = fmt::format("{}{}", switch_prefix(role), number),
                     .role = role,
                     .reduces = blueprint_.network->sharp.has_value()});
}

std::vector<VertexId> ClusterBuilder::add_switches(Role role, std::int64_t count) {
  std::vector<VertexId> switches(count);
  for (VertexId& added : switches) added = add_switch(role);
  return switches;
}

VertexId ClusterBuilder::nearest_gpu(std::int64_t node, int rail) const {
  return gpu_beside_nic(cluster_.nodes[node], rail, blueprint_.node.nics);
}

VertexId ClusterBuilder::port(std::int64_t node, int rail) const {
  if (!shares_nics(blueprint_)) return nearest_gpu(node, rail);
  return static_cast<VertexId>(cluster_.gpus() + node * blueprint_.node.nics + rail);
}

void ClusterBuilder::plug_nic(std::int64_t node, int rail, VertexId leaf) {
  std::vector<Nic>& nics = cluster_.nodes[node].nics;
  nics.resize(blueprint_.node.nics);
  nics[rail] = {.gpu = nearest_gpu(node, rail),
                .cable = static_cast<CableId>(cluster_.cables.size())};
  join(port(node, rail), leaf,
       behind_pcie(blueprint_.network->link, blueprint_.node, blueprint_.node.nics));
}

void ClusterBuilder::join(VertexId a, VertexId b, const LinkSpec& spec, std::int64_t cables) {
  cluster_.cables.insert(cluster_.cables.end(), cables, {a, b, Medium::network, spec});
}

Cluster ClusterBuilder::finish() && { return std::move(cluster_); }

}  // namespace collsim
