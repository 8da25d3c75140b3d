#include "topologies/generators/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "topologies/generators/limits.hpp"

namespace collsim {
namespace {

bool shares_nics(const Blueprint& blueprint) {
  return blueprint.network && blueprint.node.nics < blueprint.node.gpus;
}

std::int64_t gpus_per_domain(const Blueprint& blueprint) {
  return std::int64_t{blueprint.nodes_per_nvlink_domain} * blueprint.node.gpus;
}

double cables_within_domains(const Blueprint& blueprint) {
  const auto nvlink_cables = [&](double gpus) {
    if (gpus < 2) return 0.0;
    return blueprint.node.interconnect == Interconnect::mesh ? gpus * (gpus - 1) / 2 : gpus;
  };
  const std::int64_t gpus = blueprint.nodes * blueprint.node.gpus;
  const std::int64_t domain = gpus_per_domain(blueprint);
  const std::int64_t full_domains = gpus / domain;
  return full_domains * nvlink_cables(domain) + nvlink_cables(gpus % domain) +
         (shares_nics(blueprint) ? gpus : 0);
}

std::string_view switch_prefix(Role role) {
  switch (role) {
    case Role::nvswitch: return "nvswitch";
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
  cluster_.gpu_model = blueprint.node.gpu_model;
  cluster_.reduce_bandwidth = blueprint.node.reduce_bandwidth;
  if (blueprint.network) {
    cluster_.transport = blueprint.network->transport;
    cluster_.sharp = blueprint.network->sharp.value_or(SharpSpec{});
  }

  add_nodes();
  if (shares_nics(blueprint)) add_shared_nics();
  const std::int64_t domain = gpus_per_domain(blueprint);
  for (std::int64_t first = 0; first < cluster_.gpus(); first += domain) {
    add_nvlink_domain(first, std::min(domain, cluster_.gpus() - first));
  }
}

void ClusterBuilder::add_nodes() {
  cluster_.nodes.reserve(blueprint_.nodes);
  for (std::uint32_t index = 0; index < blueprint_.nodes; ++index) {
    Node node{.name = fmt::format("node{}", index),
              .domain = index / blueprint_.nodes_per_nvlink_domain};
    for (int gpu = 0; gpu < blueprint_.node.gpus; ++gpu) {
      node.gpus.push_back(add_vertex({.name = fmt::format("{}.gpu{}", node.name, gpu)}));
      cluster_.node_of.push_back(index);
    }
    cluster_.nodes.push_back(std::move(node));
  }
}

// These vertices follow the GPUs, by node and then by rail, which is how `port` finds them.
void ClusterBuilder::add_shared_nics() {
  const LinkSpec pcie{.bandwidth = blueprint_.network->link.bandwidth};
  for (std::int64_t node = 0; node < blueprint_.nodes; ++node) {
    for (int rail = 0; rail < blueprint_.node.nics; ++rail) {
      const VertexId nic =
          add_vertex({.name = fmt::format("{}.nic{}", cluster_.nodes[node].name, rail),
                      .role = Role::shared_nic});
      for (VertexId gpu = nearest_gpu(node, rail); gpu < nearest_gpu(node, rail + 1); ++gpu) {
        cluster_.cables.push_back({gpu, nic, Medium::pcie, pcie});
      }
    }
  }
}

void ClusterBuilder::add_nvlink_domain(VertexId first_gpu, VertexId gpus) {
  if (gpus < 2) return;
  const NodeSpec& node = blueprint_.node;
  const VertexId end = first_gpu + gpus;
  if (node.interconnect == Interconnect::switched) {
    const VertexId nvswitch = add_switch(Role::nvswitch);
    for (VertexId gpu = first_gpu; gpu < end; ++gpu) {
      cluster_.cables.push_back({gpu, nvswitch, Medium::nvlink, node.nvlink});
    }
    return;
  }
  LinkSpec pair = node.nvlink;
  pair.bandwidth = std::min(node.nvlink.bandwidth / (gpus - 1), node.mesh_link_bandwidth);
  for (VertexId a = first_gpu; a < end; ++a) {
    for (VertexId b = a + 1; b < end; ++b) cluster_.cables.push_back({a, b, Medium::nvlink, pair});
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
                     .reduces = role != Role::nvswitch && blueprint_.network->sharp.has_value()});
}

std::vector<VertexId> ClusterBuilder::add_switches(Role role, std::int64_t count) {
  std::vector<VertexId> switches(count);
  for (VertexId& added : switches) added = add_switch(role);
  return switches;
}

VertexId ClusterBuilder::nearest_gpu(std::int64_t node, int rail) const {
  const std::int64_t gpus = blueprint_.node.gpus;
  return static_cast<VertexId>(node * gpus + rail * gpus / blueprint_.node.nics);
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
  join(port(node, rail), leaf, blueprint_.network->link);
}

void ClusterBuilder::join(VertexId a, VertexId b, const LinkSpec& spec, std::int64_t cables) {
  cluster_.cables.insert(cluster_.cables.end(), cables, {a, b, Medium::network, spec});
}

Cluster ClusterBuilder::finish() && { return std::move(cluster_); }

}  // namespace collsim
