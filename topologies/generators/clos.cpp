// A folded Clos network of any depth (Al-Fares, Loukissas and Vahdat, "A Scalable, Commodity Data
// Center Network Architecture", 2008).
//
// Switches that are too many for one switch's ports are cut into pods. Each pod gets one switch
// above it for every uplink of a member, and the k-th such switches of all pods form plane k. Each
// plane is then the same problem, one tier higher.

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "topologies/generators/builder.hpp"
#include "topologies/generators/uplinks.hpp"

namespace collsim {
namespace {

/// The cables from one tier to the next.
struct ClosStage {
  LinkSpec link;
  std::int64_t uplinks = 0;   // of each lower switch
  std::int64_t pod_size = 0;  // lower switches that share their upper switches
  std::int64_t uppers_per_pod = 0;
};

/// A unit is a run of nodes that share their leaves.
struct ClosPlan {
  int fabrics = 1;
  int leaves_per_unit = 1;  // in one fabric
  int nics_per_leaf = 1;    // of one node
  std::int64_t nodes_per_unit = 0;
  std::int64_t leaves = 0;  // in one fabric
  std::vector<ClosStage> stages;
};

/// The fewest switches that join `lower` switches with `uplinks` cables each. Up to twice as many
/// are worth it if every pair then has the same number of cables.
std::int64_t top_switches(std::int64_t lower, std::int64_t uplinks, int ports) {
  const std::int64_t fewest = divide_up(uplinks, ports / lower);
  for (std::int64_t count = fewest; count <= 2 * fewest; ++count) {
    if (uplinks % count == 0) return count;
  }
  return fewest;
}

std::int64_t nodes_per_unit(const Blueprint& blueprint, const ClosPlan& plan) {
  const NetworkSpec& network = *blueprint.network;
  if (network.type == NetworkType::leaf_spine && network.nodes_per_leaf) {
    return *network.nodes_per_leaf;
  }
  const bool one_leaf_will_do =
      plan.leaves_per_unit == 1 && blueprint.nodes * plan.nics_per_leaf <= network.switch_ports;
  if (one_leaf_will_do) return blueprint.nodes;
  const Uplinks uplinks{network.link, network.above_leaves};
  return uplinks.ports_down(network.switch_ports, plan.nics_per_leaf).value_or(plan.nics_per_leaf) /
         plan.nics_per_leaf;
}

void check_leaf_ports(const NetworkSpec& network, std::int64_t down, std::int64_t up) {
  if (down + up <= network.switch_ports) return;
  throw too_few_ports(network, fmt::format("a leaf's {} NICs and {} uplinks", down, up),
                      "give a leaf fewer NICs or more oversubscription");
}

/// A pod holds whole units where it can, so that a node's rails meet at the spines.
std::int64_t pod_size(const NetworkSpec& network, const Uplinks& uplinks, int leaves_per_unit) {
  for (const int step : {leaves_per_unit, 1}) {
    const std::int64_t size = uplinks.ports_down(network.switch_ports, step).value_or(0);
    if (size > 1) return size;
  }
  throw too_few_ports(network, "two cables from the tier below and their uplinks",
                      "oversubscribe the upper tiers under 'uplinks'");
}

std::vector<ClosStage> plan_stages(const NetworkSpec& network, const ClosPlan& plan,
                                   std::int64_t down) {
  Uplinks uplinks{network.link, network.above_leaves};
  check_leaf_ports(network, down, plan.leaves > 1 ? uplinks.count_for(down) : 0);
  if (plan.leaves == 1) return {};
  if (network.type == NetworkType::leaf_spine && plan.leaves > network.switch_ports) {
    throw too_few_ports(network, fmt::format("a cable from each of {} leaves", plan.leaves),
                        "use 'type: fat_tree', which adds tiers");
  }

  std::vector<ClosStage> stages;
  std::int64_t lower = plan.leaves;
  while (lower > network.switch_ports) {
    const bool at_leaves = stages.empty();
    const Uplinks next{uplinks.link(), at_leaves ? network.above_spines : network.above_cores};
    const std::int64_t up = uplinks.count_for(down);
    down = pod_size(network, next, at_leaves ? plan.leaves_per_unit : 1);
    stages.push_back(
        {.link = uplinks.link(), .uplinks = up, .pod_size = down, .uppers_per_pod = up});
    lower = divide_up(lower, down);
    uplinks = next;
  }
  const std::int64_t up = uplinks.count_for(down);
  stages.push_back({.link = uplinks.link(),
                    .uplinks = up,
                    .pod_size = lower,
                    .uppers_per_pod = top_switches(lower, up, network.switch_ports)});
  return stages;
}

ClosPlan plan_clos(const Blueprint& blueprint) {
  const int rails = blueprint.node.nics;
  ClosPlan plan;
  switch (blueprint.network->type) {
    case NetworkType::rail_only: plan.fabrics = rails; break;
    case NetworkType::rail_optimized: plan.leaves_per_unit = rails; break;
    default: plan.nics_per_leaf = rails;
  }
  plan.nodes_per_unit = std::min(nodes_per_unit(blueprint, plan), blueprint.nodes);
  plan.leaves = divide_up(blueprint.nodes, plan.nodes_per_unit) * plan.leaves_per_unit;
  plan.stages = plan_stages(*blueprint.network, plan, plan.nodes_per_unit * plan.nics_per_leaf);
  return plan;
}

double cables_between_switches(const ClosPlan& plan) {
  double cables = 0;
  double planes = plan.fabrics;
  std::int64_t lower = plan.leaves;
  for (const ClosStage& stage : plan.stages) {
    cables += planes * lower * stage.uplinks;
    planes *= stage.uppers_per_pod;
    lower = divide_up(lower, stage.pod_size);
  }
  return cables;
}

using Plane = std::vector<VertexId>;

/// Adds the switches above `lower`, and returns them by plane.
std::vector<Plane> wire_stage(ClusterBuilder& builder, const ClosStage& stage, Role role,
                              std::span<const VertexId> lower) {
  std::vector<Plane> planes(stage.uppers_per_pod);
  while (!lower.empty()) {
    const auto pod = lower.first(std::min(stage.pod_size, std::ssize(lower)));
    lower = lower.subspan(pod.size());
    for (Plane& plane : planes) plane.push_back(builder.add_switch(role));
    for (const VertexId member : pod) {
      for (std::int64_t upper = 0; upper < stage.uppers_per_pod; ++upper) {
        builder.join(member, planes[upper].back(), stage.link,
                     divide_up(stage.uplinks - upper, stage.uppers_per_pod));
      }
    }
  }
  return planes;
}

/// Adds the leaves, unit by unit and rail by rail, and returns them by fabric.
std::vector<Plane> wire_leaves(ClusterBuilder& builder, const Blueprint& blueprint,
                               const ClosPlan& plan) {
  std::vector<Plane> fabrics(plan.fabrics);
  std::vector<VertexId> unit(blueprint.node.nics / plan.nics_per_leaf);
  for (std::int64_t node = 0; node < blueprint.nodes; ++node) {
    if (node % plan.nodes_per_unit == 0) {
      for (std::size_t leaf = 0; leaf < unit.size(); ++leaf) {
        unit[leaf] = builder.add_switch(Role::leaf);
        fabrics[leaf % fabrics.size()].push_back(unit[leaf]);
      }
    }
    for (int rail = 0; rail < blueprint.node.nics; ++rail) {
      builder.plug_nic(node, rail, unit[rail / plan.nics_per_leaf]);
    }
  }
  return fabrics;
}

}  // namespace

Cluster build_clos(const Blueprint& blueprint, const ClusterLimits& limits) {
  const ClosPlan plan = plan_clos(blueprint);
  const double nics = static_cast<double>(blueprint.nodes) * blueprint.node.nics;
  ClusterBuilder builder{blueprint, limits, nics + cables_between_switches(plan)};

  std::vector<Plane> tier = wire_leaves(builder, blueprint, plan);
  Role role = Role::spine;
  for (const ClosStage& stage : plan.stages) {
    std::vector<Plane> above;
    for (const Plane& plane : tier) {
      std::ranges::move(wire_stage(builder, stage, role, plane), std::back_inserter(above));
    }
    tier = std::move(above);
    role = Role::core;
  }
  return std::move(builder).finish();
}

std::size_t clos_uplink_tiers(const Blueprint& blueprint) {
  return plan_clos(blueprint).stages.size();
}

}  // namespace collsim
