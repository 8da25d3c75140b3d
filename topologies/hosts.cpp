#include "topologies/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "topologies/invalid_config.hpp"

namespace collsim {

namespace {

/// What packets' headers leave. NCCL plans with 24 of PCIe 4's 31.5 GB/s, and NICs of 25 run full.
constexpr double pcie_payload = 0.8;

void join_in_mesh(Cluster& cluster, const NodeSpec& node, std::span<const VertexId> gpus,
                  Bandwidth each) {
  LinkSpec pair = node.nvlink;
  pair.bandwidth = std::min(each / (gpus.size() - 1), node.mesh_link_bandwidth);
  for (std::size_t a = 0; a < gpus.size(); ++a) {
    for (std::size_t b = a + 1; b < gpus.size(); ++b) {
      cluster.cables.push_back({gpus[a], gpus[b], Medium::nvlink, pair});
    }
  }
}

}  // namespace

Bandwidth pcie_bandwidth(const PcieSpec& pcie) {
  // PCI-SIG's rates of one lane, after line coding, from generation 1.
  constexpr std::array lane{0.25, 0.5, 0.985, 1.969, 3.938, 7.563};
  // Fitted to two published hosts, on PCIe 4 and 5 (docs/clusters.md).
  constexpr double through_the_root = 0.6;
  return 1_GBps * lane.at(pcie.generation - 1) * pcie.lanes *
         (pcie.path == PcieSpec::Path::root ? through_the_root : 1);
}

void describe_hosts(Cluster& cluster, const NodeSpec& node) {
  cluster.gpu_model = node.gpu_model;
  cluster.reduce_bandwidth = node.reduce_bandwidth;
  cluster.pcie = {pcie_bandwidth(node.pcie) * pcie_payload, node.interconnect == Interconnect::pcie,
                  node.bridges_switch};
}

LinkSpec behind_pcie(LinkSpec cable, const NodeSpec& node, std::int64_t nics) {
  if (!node.pcie.limits_nics) return cable;
  const double nics_a_gpu = std::max(1.0, 1.0 * nics / node.gpus);
  cable.bandwidth =
      std::min(cable.bandwidth, pcie_bandwidth(node.pcie) * pcie_payload / nics_a_gpu);
  return cable;
}

void add_host(Cluster& cluster, std::string name, int gpus, std::uint32_t domain) {
  Node node{.name = std::move(name), .domain = domain};
  for (int gpu = 0; gpu < gpus; ++gpu) {
    node.gpus.push_back(cluster.gpus());
    cluster.vertices.push_back({.name = fmt::format("{}.gpu{}", node.name, gpu)});
    cluster.node_of.push_back(static_cast<std::uint32_t>(cluster.nodes.size()));
  }
  cluster.nodes.push_back(std::move(node));
}

double nvlink_cables(const NodeSpec& node, double gpus) {
  if (gpus < 2) return 0;
  double cables = node.interconnect == Interconnect::mesh ? gpus * (gpus - 1) / 2 : gpus;
  for (const auto& group : node.bridges) cables += group.size() * (group.size() - 1.0) / 2;
  return cables;
}

void require_nvlink_speed(const NodeSpec& node) {
  if (node.nvlink.bandwidth > Bandwidth{}) return;
  throw InvalidConfig{"cluster.node", "these GPUs share an NVLink domain, but its speed is unknown",
                      "name a GPU model, as in 'node: {gpu: h100, gpus: 8}'"};
}

void join_by_nvlink(Cluster& cluster, const NodeSpec& node, std::span<const VertexId> gpus,
                    std::int64_t number) {
  if (gpus.size() < 2) return;
  if (node.interconnect != Interconnect::mesh) {
    const auto nvswitch = static_cast<VertexId>(cluster.vertices.size());
    const char* name = node.interconnect == Interconnect::pcie ? "pcie" : "nvswitch";
    cluster.vertices.push_back({.name = fmt::format("{}{}", name, number), .role = Role::nvswitch});
    for (const VertexId gpu : gpus) {
      cluster.cables.push_back({gpu, nvswitch, Medium::nvlink, node.nvlink});
    }
    for (const std::vector<int>& group : node.bridges) {
      std::vector<VertexId> bridged;
      bridged.reserve(group.size());
      for (const int gpu : group) bridged.push_back(gpus[gpu]);
      join_in_mesh(cluster, node, bridged,
                   node.bridge_bandwidth * (node.bridges_switch ? group.size() - 1.0 : 1));
    }
    return;
  }
  join_in_mesh(cluster, node, gpus, node.nvlink.bandwidth);
}

VertexId gpu_beside_nic(const Node& node, std::int64_t rail, std::int64_t nics) {
  return static_cast<VertexId>(node.gpus.front() + rail * std::ssize(node.gpus) / nics);
}

VertexId add_shared_nic(Cluster& cluster, const Node& node, int rail, int nics, Bandwidth speed) {
  const auto nic = static_cast<VertexId>(cluster.vertices.size());
  cluster.vertices.push_back(
      {.name = fmt::format("{}.nic{}", node.name, rail), .role = Role::shared_nic});
  const VertexId end = gpu_beside_nic(node, rail + 1, nics);
  for (VertexId gpu = gpu_beside_nic(node, rail, nics); gpu < end; ++gpu) {
    cluster.cables.push_back({gpu, nic, Medium::pcie, {.bandwidth = speed}});
  }
  return nic;
}

}  // namespace collsim
