#include "configs/readers/blueprint_reader.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "configs/keys/keys.hpp"
#include "configs/readers/network_models.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"
#include "topologies/hosts.hpp"

namespace collsim {
namespace {

using keys::most_parts;
constexpr int most_sites = 256;

NetworkType read_network_type(const Field& field) {
  return read_choice<NetworkType>(field, keys::network_type_names,
                                  {{"star", "single_switch"},
                                   {"spine_leaf", "leaf_spine"},
                                   {"rail_optimised", "rail_optimized"},
                                   {"fully_connected", "full_mesh"}});
}

Section node_section(const Field& field) { return {field, keys::node}; }

Section over_preset(const Section& node, const YamlTree& preset) {
  return node_section({node.name(), overlaid(preset, node.tree()), node.where()});
}

std::vector<std::vector<int>> read_bridges(const Field& field, int gpus) {
  std::vector<std::vector<int>> groups;
  std::set<int> seen;
  for (const Field& listed : field.items()) {
    std::vector<int>& group = groups.emplace_back();
    for (const Field& gpu : listed.items()) {
      group.push_back(static_cast<int>(read_integer(gpu, 0, gpus - 1)));
      if (!seen.insert(group.back()).second)
        gpu.refuse("this GPU is listed twice", "each is in one group at most");
    }
    if (group.size() < 2)
      listed.must_be("groups of two or more GPUs", "for example [[0, 1], [2, 3]]");
  }
  return groups;
}

NodeSpec read_node(Section node) {
  NodeSpec spec;
  spec.pcie.limits_nics = node.has("pcie");
  if (const auto gpu = node.find("gpu")) {
    const auto preset = gpu_preset(*gpu);
    spec.gpu_model = preset->find("gpu")->value->text;
    node = over_preset(node, preset);
  }
  keys::node.fill(node, spec);
  if (!node.has("nics")) spec.nics = spec.gpus;
  if (const auto field = node.find("nvlink")) {
    const Section nvlink{*field, keys::nvlink};
    spec.nvlink = read_link_spec(nvlink, "450 GB/s");
    nvlink.read("mesh_link_bandwidth", spec.mesh_link_bandwidth, read_bandwidth);
  }
  if (const auto groups = node.find("nvlink_groups")) {
    if (spec.nvlink.bandwidth == Bandwidth{})
      groups->refuse("NVLink's speed is unknown", "name a GPU model, or give 'nvlink'");
    spec.bridges = read_bridges(*groups, spec.gpus);
    spec.bridge_bandwidth = spec.nvlink.bandwidth;
    spec.bridges_switch = spec.interconnect != Interconnect::mesh;
    spec.interconnect = Interconnect::pcie;
  }
  const bool has_only_pcie = spec.interconnect == Interconnect::pcie;
  if (has_only_pcie) spec.pcie = {.path = PcieSpec::Path::root, .limits_nics = true};
  if (const auto pcie = node.find("pcie")) keys::pcie.fill({*pcie, keys::pcie}, spec.pcie);
  if (has_only_pcie) spec.nvlink.bandwidth = pcie_bandwidth(spec.pcie);
  return spec;
}

void read_machine(const Field& field, Blueprint& blueprint) {
  auto node = node_section(field);
  if (const auto name = node.find("preset")) {
    const Section preset{{"preset", node_preset(*name), name->where()},
                         {"node", "nodes_per_nvlink_domain"}};
    preset.read("nodes_per_nvlink_domain", blueprint.nodes_per_nvlink_domain, read_count,
                most_parts);
    node = over_preset(node, preset.need("node", "{gpu: h100}").tree());
  }
  blueprint.node = read_node(node);
}

void warn_of_unused_keys(const Section& network, NetworkType type, ParseContext& context) {
  using enum NetworkType;
  const auto used_by = [&](std::string_view key, std::initializer_list<NetworkType> types) {
    if (std::ranges::find(types, type) == types.end())
      context.warn_unused(network, key, "on this type of network");
  };
  used_by("nodes_per_leaf", {leaf_spine, dragonfly});
  used_by("leaves_per_group", {dragonfly});
  used_by("dimensions", {torus});
  used_by("oversubscription", {leaf_spine, fat_tree, rail_optimized, rail_only, dragonfly});
  used_by("uplinks", {leaf_spine, fat_tree, rail_optimized, rail_only, dragonfly});
  for (const auto* key : {"sharp", "switch_ports"}) {
    used_by(key, {single_switch, leaf_spine, fat_tree, rail_optimized, rail_only, dragonfly});
  }
}

Section network_section(const Field& field) { return {field, keys::network}; }

NetworkSpec read_network(const Field& field, ParseContext& context) {
  const Section written = network_section(field);
  NetworkSpec spec;
  const Section network = with_network_models(written, spec);
  keys::network.fill(network, spec);
  if (network.has("oversubscription") &&
      descendant(network.tree(), "uplinks.leaf.oversubscription")) {
    network.need("uplinks", "")
        .refuse("the leaves' oversubscription is given twice",
                "keep the network's 'oversubscription' or this one");
  }
  network.read("oversubscription", spec.above_leaves.oversubscription, read_ratio);
  spec.type = read_network_type(network.need("type", "fat_tree"));
  spec.link = read_link_spec(network);
  warn_of_unused_keys(written, spec.type, context);
  return spec;
}

}  // namespace

Blueprint read_machines(const Section& cluster) {
  Blueprint blueprint;
  if (const auto node = cluster.find("node")) read_machine(*node, blueprint);
  cluster.read("nodes_per_nvlink_domain", blueprint.nodes_per_nvlink_domain, read_count,
               most_parts);
  if (blueprint.node.interconnect == Interconnect::pcie && blueprint.nodes_per_nvlink_domain > 1) {
    cluster.need("node", "")
        .refuse("PCIe cannot join the GPUs of several hosts", "set 'nodes_per_nvlink_domain: 1'");
  }
  return blueprint;
}

Blueprint read_blueprint(const Section& cluster, ParseContext& context) {
  Blueprint blueprint = read_machines(cluster);
  if (const auto network = cluster.find("network")) {
    blueprint.network = read_network(*network, context);
  }
  if (const auto field = cluster.find("sites")) {
    const Section sites{*field, keys::sites};
    blueprint.sites = {read_count(sites.need("count", "2"), most_sites), read_link_spec(sites)};
    if (!blueprint.network)
      sites.refuse("sites need a network", "add 'network: {type: fat_tree, bandwidth: 400 Gb/s}'");
  }
  blueprint.nodes =
      read_integer(cluster.need("nodes", "32"), 1, std::numeric_limits<std::int64_t>::max());
  return blueprint;
}

void warn_of_absent_parts(const Section& cluster, const Blueprint& blueprint,
                          ParseContext& context) {
  if (const auto field = cluster.find("node")) {
    const Section node = node_section(*field);
    if (!blueprint.network) context.warn_unused(node, "nics", "without a network");
    if (blueprint.node.interconnect == Interconnect::pcie) {
      if (const auto nvlink = node.find("nvlink"); nvlink && blueprint.node.bridges.empty())
        context.warn_unused({*nvlink, keys::nvlink}, "bandwidth", "where only PCIe joins the GPUs");
    } else if (!blueprint.network) {
      context.warn_unused(node, "pcie", "where NVLink joins all the GPUs");
    }
    if (const auto nvlink = node.find("nvlink");
        nvlink && blueprint.node.interconnect != Interconnect::mesh)
      context.warn_unused({*nvlink, keys::nvlink}, "mesh_link_bandwidth", "without a mesh");
    if (blueprint.node.gpus == 1 && blueprint.nodes_per_nvlink_domain == 1) {
      for (const auto* key : {"nvlink", "interconnect"})
        context.warn_unused(node, key, "where an NVLink domain has one GPU");
    }
  }
  const auto tiers = uplink_tiers(blueprint);
  if (!tiers) return;
  const Section network = network_section(cluster.need("network", ""));
  const std::string when = "on a fabric this small, which has no such uplinks";
  if (tiers == 0) context.warn_unused(network, "oversubscription", when);
  if (const auto field = network.find("uplinks")) {
    const Words& names = keys::tier;
    for (std::size_t tier = *tiers; tier < names.size(); ++tier)
      context.warn_unused({*field, names}, names[tier], when);
  }
}

}  // namespace collsim
