#include "topologies/blueprint.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "topologies/generators/builder.hpp"
#include "topologies/generators/copies.hpp"
#include "topologies/hosts.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

void require_positive(const char* key, double value) {
  if (value > 0 && std::isfinite(value)) return;
  throw InvalidConfig{key, fmt::format("{} must be above zero, not {}", key, value),
                      "give a number above zero"};
}

void check_network_counts(const NetworkSpec& network) {
  require_positive("cluster.network.bandwidth", network.link.bandwidth.bytes_per_second);
  require_positive("cluster.network.switch_ports", network.switch_ports);
  require_positive("cluster.network.oversubscription", network.above_leaves.oversubscription);
  require_positive("cluster.network.uplinks.spine.oversubscription",
                   network.above_spines.oversubscription);
  require_positive("cluster.network.uplinks.core.oversubscription",
                   network.above_cores.oversubscription);
  require_positive("cluster.network.nodes_per_leaf", network.nodes_per_leaf.value_or(1));
  require_positive("cluster.network.leaves_per_group", network.leaves_per_group.value_or(1));
  for (const int size : network.dimensions) require_positive("cluster.network.dimensions", size);
}

void check_blueprint(const Blueprint& blueprint, const ClusterLimits& limits) {
  const NodeSpec& node = blueprint.node;
  require_positive("cluster.nodes", blueprint.nodes);
  require_positive("cluster.node.gpus", node.gpus);
  require_positive("cluster.nodes_per_nvlink_domain", blueprint.nodes_per_nvlink_domain);
  refuse_past_limit(static_cast<double>(blueprint.nodes) * node.gpus, limits.gpus, "GPUs",
                    "--max-gpus");

  const bool uses_nvlink =
      node.gpus > 1 || (blueprint.nodes > 1 && blueprint.nodes_per_nvlink_domain > 1);
  if (uses_nvlink) require_nvlink_speed(node);
  if (blueprint.network) {
    require_positive("cluster.node.nics", node.nics);
    check_network_counts(*blueprint.network);
  } else if (blueprint.nodes > blueprint.nodes_per_nvlink_domain) {
    throw InvalidConfig{"cluster.nodes",
                        fmt::format("{} nodes need a network, since an NVLink domain holds only {}",
                                    blueprint.nodes, blueprint.nodes_per_nvlink_domain),
                        "add 'network: {type: fat_tree, bandwidth: 400 Gb/s}' to the cluster"};
  }
}

}  // namespace

Cluster build_cluster(const Blueprint& blueprint, const ClusterLimits& limits) {
  check_blueprint(blueprint, limits);
  if (!blueprint.network) return ClusterBuilder{blueprint, limits, 0}.finish();
  if (blueprint.network->planes > 1 || blueprint.sites.count > 1)
    return build_copies(blueprint, limits);
  switch (blueprint.network->type) {
    case NetworkType::single_switch: return build_single_switch(blueprint, limits);
    case NetworkType::leaf_spine:
    case NetworkType::fat_tree:
    case NetworkType::rail_optimized:
    case NetworkType::rail_only: return build_clos(blueprint, limits);
    case NetworkType::dragonfly: return build_dragonfly(blueprint, limits);
    case NetworkType::torus: return build_torus(blueprint, limits);
    case NetworkType::full_mesh: return build_full_mesh(blueprint, limits);
  }
  throw std::logic_error{"unknown network type"};
}

std::optional<std::size_t> uplink_tiers(const Blueprint& blueprint) {
  using enum NetworkType;
  const NetworkType type = blueprint.network ? blueprint.network->type : single_switch;
  if (type == single_switch || type == torus || type == full_mesh) return std::nullopt;
  const Blueprint fabric = single_fabric_of(blueprint);
  return type == dragonfly ? dragonfly_uplink_tiers(fabric) : clos_uplink_tiers(fabric);
}

}  // namespace collsim
