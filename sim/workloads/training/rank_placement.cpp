#include "sim/workloads/training/rank_placement.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

#include "sim/libraries/nccl/layout.hpp"
#include "sim/workloads/training/process_groups.hpp"

namespace collsim {
namespace {

/// The part of the cluster that joins the first of `gpus` to others through switches up to `top`.
FabricRates::Tier tier_of(const Cluster& cluster, std::span<const VertexId> gpus, Role top) {
  const auto is_within = [&](VertexId vertex) { return cluster.vertices[vertex].role <= top; };
  boost::disjoint_sets_with_storage<> parts{cluster.vertices.size()};
  for (const Cable& cable : cluster.cables) {
    if (is_within(cable.a) && is_within(cable.b)) parts.union_set(cable.a, cable.b);
  }
  const auto own = parts.find_set(gpus.front());
  const auto is_inside = [&](VertexId vertex) { return parts.find_set(vertex) == own; };
  Bandwidth leaving;
  for (const Cable& cable : cluster.cables) {
    if (is_inside(cable.a) != is_inside(cable.b)) leaving = leaving + cable.spec.bandwidth;
  }
  const std::int64_t inside = std::ranges::count_if(gpus, is_inside);
  return {inside, leaving / inside};
}

}  // namespace

DomainRuns::DomainRuns(const Cluster& cluster, std::span<const VertexId> gpus) {
  while (!gpus.empty()) {
    const auto end = std::ranges::find_if(gpus, [&](VertexId gpu) {
      return cluster.node(gpu).domain != cluster.node(gpus.front()).domain;
    });
    ++counts_[std::ssize(runs_.emplace_back(gpus.begin(), end))];
    gpus = {end, gpus.end()};
  }
}

std::int64_t DomainRuns::block_for(const Parallelism& ways) const {
  const std::int64_t extent = std::lcm(std::int64_t{ways.tensor} * ways.context,
                                       std::int64_t{ways.expert_tensor} * ways.expert);
  for (std::int64_t block = std::min(extent, longest()); block > 1; --block) {
    if (extent % block != 0) continue;
    std::int64_t room = 0;
    for (const auto& [length, count] : counts_) room += length / block * block * count;
    if (room >= ways.gpus()) return block;
  }
  return 1;
}

std::int64_t DomainRuns::together(const Parallelism& ways) const {
  const std::int64_t block = block_for(ways);
  const std::int64_t taken = longest() / block * block;
  return taken >= ways.gpus() ? ways.gpus() : std::gcd(taken, ways.gpus());
}

std::vector<VertexId> DomainRuns::place(const Training& training) const {
  const std::int64_t block = block_for(training.parallelism);
  std::vector<VertexId> in_order;
  for (const auto run : runs_)
    in_order.insert(in_order.end(), run.begin(), run.begin() + std::ssize(run) / block * block);
  std::vector<VertexId> placed(training.parallelism.gpus());
  for (std::int64_t worker = 0; worker < std::ssize(placed); ++worker)
    placed[worker] = in_order[training.position_of(worker)];
  return placed;
}

std::int64_t workers_together(const Cluster& cluster, std::span<const VertexId> placed) {
  std::size_t together = placed.size();
  for (std::size_t worker = 1; worker < placed.size(); ++worker) {
    if (cluster.node(placed[worker]).domain != cluster.node(placed[worker - 1]).domain)
      together = std::gcd(together, worker);
  }
  return static_cast<std::int64_t>(together);
}

std::string straddling_group(const Training& training, const Cluster& cluster,
                             std::span<const VertexId> placed, std::int64_t domain_size) {
  for (const auto& [group, name] : {std::pair{ProcessGroup::tensor, "tensor"},
                                    {ProcessGroup::expert, "expert"},
                                    {ProcessGroup::context, "context"}}) {
    const auto [stride, size] = shape_of(group, training);
    if (stride * size > domain_size) continue;
    for (std::int64_t worker = 0; worker < std::ssize(placed); ++worker) {
      const std::int64_t first = worker - worker / stride % size * stride;
      if (cluster.node(placed[worker]).domain != cluster.node(placed[first]).domain) return name;
    }
  }
  return {};
}

FabricRates rates_of(const Cluster& cluster, std::span<const VertexId> gpus) {
  constexpr double of_nvlink = 0.8;
  constexpr double of_network = 0.95;
  const VertexId gpu = gpus.front();
  const GpuPorts ports = gpu_ports(cluster)[gpu];
  const Node& node = cluster.node(gpu);
  const double peers = ports.nvswitch ? 1 : node.gpus.size() - 1.0;
  const double share = ports.nic == gpu ? 1 : 1.0 * node.nics.size() / node.gpus.size();
  FabricRates rates{.sites = cluster.sites, .between_sites = cluster.between_sites};
  if (ports.nvlink * peers > Bandwidth{}) rates.nvlink = ports.nvlink * peers * of_nvlink;
  if (ports.network > Bandwidth{}) rates.network = ports.network * share * of_network;
  for (const Role top : {Role::leaf, Role::spine}) {
    const auto [inside, uplink] = tier_of(cluster, gpus, top);
    if (inside < std::ssize(gpus) && uplink > Bandwidth{})
      rates.tiers.push_back({inside, uplink * of_network});
  }
  return rates;
}

}  // namespace collsim
