#include "topologies/generators/copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "topologies/generators/builder.hpp"
#include "topologies/hosts.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

void check_copies(const Blueprint& blueprint) {
  using enum NetworkType;
  const NetworkSpec& network = *blueprint.network;
  if (network.planes > 1 && (network.type == torus || network.type == full_mesh))
    throw InvalidConfig{"cluster.network.planes",
                        "planes are of switches, and this network has none",
                        "use a network of switches"};
  if (network.planes > 1 && network.sharp)
    throw InvalidConfig{"cluster.network.planes",
                        "SHARP over several planes is not modelled: a tree would use only one",
                        "remove 'sharp' or 'planes'"};
  const int sites = blueprint.sites.count;
  if (sites == 1) return;
  if (network.type > rail_optimized) {
    throw InvalidConfig{"cluster.sites",
                        "sites are joined above a top tier, and this type of network has none",
                        "use single_switch, leaf_spine, fat_tree or rail_optimized"};
  }
  if (blueprint.nodes % (std::int64_t{sites} * blueprint.nodes_per_nvlink_domain) != 0) {
    throw InvalidConfig{
        "cluster.sites",
        fmt::format("{} nodes do not split evenly over {} sites", blueprint.nodes, sites),
        fmt::format("use a multiple of {}",
                    std::int64_t{sites} * blueprint.nodes_per_nvlink_domain)};
  }
}

/// Those with no cable upward. Generators add a lower switch before an upper one.
std::vector<VertexId> top_tier_of(const Cluster& fabric) {
  std::vector<bool> is_top(fabric.vertices.size());
  for (VertexId vertex = 0; vertex < is_top.size(); ++vertex)
    is_top[vertex] = fabric.vertices[vertex].role >= Role::leaf;
  for (const Cable& cable : fabric.cables) is_top[std::min(cable.a, cable.b)] = false;
  std::vector<VertexId> tops;
  for (VertexId vertex = 0; vertex < is_top.size(); ++vertex) {
    if (is_top[vertex]) tops.push_back(vertex);
  }
  return tops;
}

class FabricCopier {
 public:
  FabricCopier(const Blueprint& blueprint, const ClusterLimits& limits)
      : blueprint_{blueprint},
        planes_{static_cast<std::uint32_t>(blueprint.network->planes)},
        fabric_{build_cluster(single_fabric_of(blueprint), limits)},
        first_switch_{static_cast<VertexId>(std::ranges::count_if(
            fabric_.vertices, [](const Vertex& one) { return one.role < Role::leaf; }))},
        whole_{ClusterBuilder{blueprint, limits, network_cables()}.finish()},
        first_copy_{static_cast<VertexId>(whole_.vertices.size())} {}

  Cluster copy() && {
    whole_.planes = planes_;
    for (int site = 0; site < blueprint_.sites.count; ++site) {
      add_switches(site);
      add_cables(site);
    }
    if (blueprint_.sites.count > 1) join_sites();
    return std::move(whole_);
  }

 private:
  [[nodiscard]] double network_cables() const {
    const double sites = blueprint_.sites.count;
    const double of_one = std::ranges::count(fabric_.cables, Medium::network, &Cable::medium);
    return of_one * planes_ * sites + sites * (sites - 1) / 2;
  }

  /// GPUs come first, and then shared NICs, each by node.
  [[nodiscard]] VertexId copy_of(VertexId vertex, int site, std::uint32_t plane) const {
    if (fabric_.is_gpu(vertex)) return site * fabric_.gpus() + vertex;
    if (vertex < first_switch_)
      return whole_.gpus() + site * fabric_.nodes.size() * blueprint_.node.nics + vertex -
             fabric_.gpus();
    return first_copy_ + (site * planes_ + plane) * (fabric_.vertices.size() - first_switch_) +
           vertex - first_switch_;
  }

  void add_switches(int site) {
    for (std::uint32_t plane = 0; plane < planes_; ++plane) {
      const std::string prefix = (blueprint_.sites.count > 1 ? fmt::format("site{}.", site) : "") +
                                 (planes_ > 1 ? fmt::format("plane{}.", plane) : "");
      for (const Vertex& vertex : std::span{fabric_.vertices}.subspan(first_switch_))
        whole_.vertices.push_back({prefix + vertex.name, vertex.role, vertex.reduces});
    }
  }

  void add_cables(int site) {
    std::vector<CableId> firsts;
    for (const Cable& cable : fabric_.cables) {
      firsts.push_back(static_cast<CableId>(whole_.cables.size()));
      for (std::uint32_t plane = 0; plane < planes_ && cable.medium == Medium::network; ++plane)
        whole_.cables.push_back({copy_of(cable.a, site, plane), copy_of(cable.b, site, plane),
                                 cable.medium, cable.spec});
    }
    for (std::size_t node = 0; node < fabric_.nodes.size(); ++node) {
      for (const auto& [gpu, cable] : fabric_.nodes[node].nics)
        whole_.nodes[site * fabric_.nodes.size() + node].nics.push_back(
            {copy_of(gpu, site, 0), firsts[cable]});
    }
  }

  // The cables to a gateway have twice the bandwidth that leaves it, so that the long links limit.
  void join_sites() {
    const auto& [sites, link] = blueprint_.sites;
    whole_.sites = sites;
    whole_.between_sites = link.bandwidth;
    const std::vector<VertexId> tops = top_tier_of(fabric_);
    const LinkSpec within{std::max(blueprint_.network->link.bandwidth,
                                   link.bandwidth * 2.0 * (sites - 1) / (tops.size() * planes_))};
    const auto first = static_cast<VertexId>(whole_.vertices.size());
    for (int site = 0; site < sites; ++site) {
      const VertexId gateway = first + site;
      whole_.vertices.push_back({fmt::format("site{}.gateway", site), Role::core});
      for (std::uint32_t plane = 0; plane < planes_; ++plane) {
        for (const VertexId top : tops)
          whole_.cables.push_back({copy_of(top, site, plane), gateway, Medium::network, within});
      }
      for (VertexId other = first; other < gateway; ++other)
        whole_.cables.push_back({other, gateway, Medium::network, link});
    }
  }

  const Blueprint& blueprint_;
  std::uint32_t planes_;
  Cluster fabric_;
  VertexId first_switch_;
  Cluster whole_;
  VertexId first_copy_;
};

}  // namespace

Blueprint single_fabric_of(Blueprint blueprint) {
  NetworkSpec& network = *blueprint.network;
  if (network.planes > 1) {
    network.link = behind_pcie(network.link, blueprint.node, blueprint.node.nics);
    network.link.bandwidth = network.link.bandwidth / std::exchange(network.planes, 1);
  }
  blueprint.nodes /= std::exchange(blueprint.sites.count, 1);
  return blueprint;
}

Cluster build_copies(const Blueprint& blueprint, const ClusterLimits& limits) {
  check_copies(blueprint);
  return FabricCopier{blueprint, limits}.copy();
}

}  // namespace collsim
