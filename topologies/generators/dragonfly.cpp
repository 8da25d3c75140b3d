// A dragonfly (Kim, Dally, Scott and Abts, "Technology-Driven, Highly-Scalable Dragonfly Topology",
// 2008): local cables join every pair of leaves in a group, and global cables every pair of groups.
// By default it is balanced as in the paper, with a quarter of a leaf's ports for NICs, half for
// local cables and a quarter for global ones.

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "topologies/generators/builder.hpp"
#include "topologies/generators/uplinks.hpp"

namespace collsim {
namespace {

struct DragonflyPlan {
  LinkSpec local_link;
  LinkSpec global_link;
  std::int64_t nodes_per_leaf = 0;
  std::int64_t groups = 0;
  std::int64_t group_size = 0;
  std::int64_t last_group_size = 0;
  std::int64_t local_cables = 0;  // between two leaves of a group
  std::int64_t global_ports = 0;  // of a leaf

  [[nodiscard]] std::int64_t size_of(std::int64_t group) const {
    return group + 1 < groups ? group_size : last_group_size;
  }
  /// Between `group` and each earlier one.
  [[nodiscard]] std::int64_t global_cables(std::int64_t group) const {
    return size_of(group) * global_ports / (groups - 1);
  }
};

DragonflyPlan plan_dragonfly(const Blueprint& blueprint) {
  const NetworkSpec& network = *blueprint.network;
  const std::int64_t ports = network.switch_ports;
  const Uplinks local{network.link, network.above_leaves};
  const Uplinks global{local.link(), network.above_spines};
  DragonflyPlan plan{.local_link = local.link(), .global_link = global.link()};

  const int balanced = std::max(1, network.switch_ports / 4 / blueprint.node.nics);
  plan.nodes_per_leaf =
      std::min<std::int64_t>(network.nodes_per_leaf.value_or(balanced), blueprint.nodes);
  const std::int64_t leaves = divide_up(blueprint.nodes, plan.nodes_per_leaf);
  const std::int64_t down = plan.nodes_per_leaf * blueprint.node.nics;
  const std::int64_t local_ports = local.count_for(down);
  const std::int64_t global_ports = global.count_for(local_ports);

  const std::int64_t roomy =
      std::max<std::int64_t>(1, std::min(ports / 2, ports - down - global_ports + 1));
  plan.group_size = std::min<std::int64_t>(network.leaves_per_group.value_or(roomy), leaves);
  plan.groups = divide_up(leaves, plan.group_size);
  plan.last_group_size = leaves - (plan.groups - 1) * plan.group_size;
  if (plan.groups > 1) {
    // Every group must reach every other, even if that takes more ports, or leaves without nodes.
    plan.global_ports = std::max(global_ports, divide_up(plan.groups - 1, plan.group_size));
    plan.last_group_size =
        std::max(plan.last_group_size, divide_up(plan.groups - 1, plan.global_ports));
  }

  const std::int64_t peers = plan.group_size - 1;
  const std::int64_t spare_ports = ports - down - plan.global_ports;
  if (spare_ports < peers) {
    throw too_few_ports(network,
                        fmt::format("a leaf's {} NICs, {} local cables and {} global cables", down,
                                    peers, plan.global_ports),
                        "change nodes_per_leaf or leaves_per_group");
  }
  if (peers > 0) plan.local_cables = std::min(divide_up(local_ports, peers), spare_ports / peers);
  return plan;
}

double cables_between_leaves(const DragonflyPlan& plan) {
  const auto pairs = [](double count) { return count * (count - 1) / 2; };
  const auto full_groups = static_cast<double>(plan.groups - 1);
  const double local =
      (full_groups * pairs(plan.group_size) + pairs(plan.last_group_size)) * plan.local_cables;
  if (plan.groups == 1) return local;
  return local + pairs(full_groups) * plan.global_cables(0) +
         full_groups * plan.global_cables(plan.groups - 1);
}

void wire_groups(ClusterBuilder& builder, const DragonflyPlan& plan,
                 const std::vector<VertexId>& leaves) {
  for (std::int64_t a = 0; a < std::ssize(leaves); ++a) {
    for (std::int64_t b = a - a % plan.group_size; b < a; ++b) {
      builder.join(leaves[b], leaves[a], plan.local_link, plan.local_cables);
    }
  }

  std::vector<std::int64_t> ports_taken(plan.groups);
  const auto next_leaf = [&](std::int64_t group) {
    return leaves[group * plan.group_size + ports_taken[group]++ % plan.size_of(group)];
  };
  for (std::int64_t later = 1; later < plan.groups; ++later) {
    for (std::int64_t earlier = 0; earlier < later; ++earlier) {
      for (std::int64_t cable = 0; cable < plan.global_cables(later); ++cable) {
        builder.join(next_leaf(earlier), next_leaf(later), plan.global_link);
      }
    }
  }
}

}  // namespace

Cluster build_dragonfly(const Blueprint& blueprint, const ClusterLimits& limits) {
  const DragonflyPlan plan = plan_dragonfly(blueprint);
  const double nics = static_cast<double>(blueprint.nodes) * blueprint.node.nics;
  ClusterBuilder builder{blueprint, limits, nics + cables_between_leaves(plan)};

  const std::vector<VertexId> leaves =
      builder.add_switches(Role::leaf, (plan.groups - 1) * plan.group_size + plan.last_group_size);
  for (std::int64_t node = 0; node < blueprint.nodes; ++node) {
    for (int rail = 0; rail < blueprint.node.nics; ++rail) {
      builder.plug_nic(node, rail, leaves[node / plan.nodes_per_leaf]);
    }
  }
  wire_groups(builder, plan, leaves);
  return std::move(builder).finish();
}

std::size_t dragonfly_uplink_tiers(const Blueprint& blueprint) {
  const DragonflyPlan plan = plan_dragonfly(blueprint);
  if (plan.groups > 1) return 2;
  return plan.group_size > 1 ? 1 : 0;
}

}  // namespace collsim
