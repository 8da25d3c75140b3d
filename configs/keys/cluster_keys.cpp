#include "configs/keys/keys.hpp"
#include "configs/values/names.hpp"
#include "sim/schedule/collective.hpp"
#include "topologies/blueprint.hpp"
#include "topologies/cluster.hpp"

namespace collsim::keys {

using namespace value_types;

extern const KeysOf<UplinkSpec> uplink;

namespace {

const std::vector<Synonym> interconnect_synonyms{
    {"nvswitch", "switch"}, {"switched", "switch"}, {"full_mesh", "mesh"}};

std::vector<int> read_dimensions(const Field& field) {
  std::vector<int> sizes;
  for (const auto& item : field.items()) sizes.push_back(read_count(item, most_parts));
  return sizes;
}

template <auto Reader>
std::vector<std::string> read_names(const Field& field) {
  std::vector<std::string> names;
  for (const Field& item : field.items()) names.emplace_back(name_of(Reader(item)));
  if (names.empty()) field.must_be("one or more names", "leave it out for the library's own list");
  return names;
}

std::optional<SharpSpec> read_sharp(const Field& field) {
  SharpSpec spec;
  if (field.tree()->kind != YamlNode::Kind::mapping)
    return read_boolean(field) ? std::optional{spec} : std::nullopt;
  sharp.fill({field, sharp}, spec);
  return spec;
}

}  // namespace

// clang-format off
const KeyTable distribution{"distribution", {
    {"distribution", one_of(distribution_names), "`exponential` for jitter, else `constant`",
     "The shape of the distribution"},
    {"mean", quantity(), "", "The mean time, for all shapes but `uniform` and `samples`"},
    {"stddev", quantity(), "",
     "The standard deviation, for `log_normal`, and for `normal`, where a negative draw counts as zero"},
    {"min", quantity(), "0", "The least time, for `uniform`"},
    {"max", quantity(), "", "The greatest time, for `uniform`"},
    {"tail_index", quantity(), "", "The shape parameter of `pareto`, above 1. The smaller it is, the heavier the tail"},
    {"samples", text() | list(), "", "Measured times, or a file of them. `distribution` can then be left out"},
    {"unit", text(), "the file's", "The unit of the times in the file of `samples`"},
    {"column", quantity(), "the one with a unit of time", "The title of the column to read in the file of `samples`"},
}};

const KeyTable cluster{"cluster", {
    {"nodes", quantity(), "", "How many hosts to [generate](#generated-clusters)"},
    {"node", preset("nodes/") | mapping(node), "one plain GPU", "What each host is: a [mapping](#node), or a preset"},
    {"nodes_per_nvlink_domain", quantity(), "1, or the preset's", "Hosts in a row whose GPUs share NVLink"},
    {"network", mapping(network), "none",
     "The generated [network](#network). A cluster that fits one NVLink domain needs none"},
    {"sites", mapping(sites), "one",
     "`{count, bandwidth, latency, jitter}`: [sites](clusters.md#planes-and-sites) joined by long links"},
    {"failover", truth(), "`false`",
     "Whether a GPU whose NIC is down sends through its neighbours on NVLink. Otherwise it waits"},
    {"routing", one_of(routing_names), "`ecmp`",
     "Whether a connection is hashed onto one shortest route, spread over all by their speed, or [sprayed](congestion.md#spraying) over them blindly"},
    {"lossless", truth() | mapping(lossless), "`false`", "[Pauses and queues](congestion.md#lossless-fabrics), as under PFC or credits alone. Otherwise links are shared max-min"},
    {"loss_recovery", one_of(loss_recovery_names), "`go_back_n`", "What a [lost packet](congestion.md#lossy-links) costs"},
    {"gpus", parts(), "",
     "Names or ranges, for an [explicit cluster](#explicit-clusters). A GPU's position is its rank, and each is a node of its own"},
    {"hosts", parts(), "",
     "In place of `gpus`: names or ranges of nodes, in the order of ranks. Their `node` has no `nics`"},
    {"nvlink_domains", parts(), "", "One range of `hosts` for each domain. Any other host is a domain of its own"},
    {"switches", several(text() | mapping(network_switch)), "none",
     "The network's switches: names, ranges, or `{name, sharp}`"},
    {"links", several(mapping(link)), "none", "Full-duplex cables"},
    {"transport", one_of(transport_names), "`infiniband`", "What the cables of an explicit cluster carry"},
    {"sharp", mapping(sharp), "", "The [settings](#sharp) of its switches that reduce"},
}};

const KeyTable network_switch{"switch", {
    {"name", parts(), Key::required, "A name or a range"},
    {"sharp", truth(), "`false`", "Whether it can reduce"},
}};

const KeyTable lossless{"lossless", {
    {"buffer", quantity(), Key::required, "The shared buffer of each switch, as `32 MiB`"},
    {"window", quantity(), "NCCL's own, or unlimited", "The most that one connection has in flight"},
}};

const KeyTable link{"link", {
    {"between", list(), Key::required,
     "Two ends. Two ranges link every pair, and a range with itself makes a full mesh"},
    {"bandwidth", quantity(), Key::required, "The rate of one cable, each way"},
    {"latency", quantity(), "0", "The latency of one cable"},
    {"jitter", quantity() | mapping(distribution), "0", "A random delay, added to each message"},
    {"loss", quantity(), "0", "The share of its packets that are [lost](congestion.md#lossy-links)"},
    {"cables", quantity(), "1", "How many cables run in parallel"},
}};

const KeysOf<NodeSpec> node{"node", {
    {"preset", preset("nodes/"), "none", "A machine to start from"},
    {"gpu", preset("gpus/"), "plain", "A GPU model, which supplies `nvlink`"},
    {"gpus", {&NodeSpec::gpus, 1, most_parts}, "1", "GPUs in the node"},
    {"nics", {&NodeSpec::nics, 1, most_parts}, "one a GPU", "Network adapters"},
    {"interconnect", {&NodeSpec::interconnect, interconnect_names, interconnect_synonyms}, "`switch`; `mesh` for `gh200` and AMD's",
     "How the GPUs are joined"},
    {"nvlink", mapping(nvlink), "the model's", "The speed of the links between a node's GPUs"},
    {"nvlink_groups", list(), "all", "The GPUs that NVLink joins, as `[[0, 1], [2, 3]]`. [PCIe](clusters.md#pcie) joins the rest"},
    {"pcie", mapping(pcie), "fast enough for the NICs", "[The way from GPU to NIC](clusters.md#pcie)"},
    {"reduce_bandwidth", &NodeSpec::reduce_bandwidth, "unlimited", "How fast a GPU adds what it receives"},
}};

const KeyTable nvlink{"nvlink", {
    {"bandwidth", quantity(), "the model's", "A GPU's total, each way. A mesh shares it evenly among the peers"},
    {"latency", quantity(), "the model's, or 0", "The latency of one cable. A path through the switch has two"},
    {"jitter", quantity() | mapping(distribution), "0", "Added to each message on each cable"},
    {"mesh_link_bandwidth", quantity(), "the model's, or no cap", "The most that one pair in a mesh gets"},
}};

const KeysOf<PcieSpec> pcie{"pcie", {
    {"generation", {&PcieSpec::generation, 1, 6}, "the model's, or 5", "The generation of PCIe, from 1 to 6"},
    {"lanes", {&PcieSpec::lanes, 1, 32}, "16", "The lanes of each GPU and NIC"},
    {"path", {&PcieSpec::path, pcie_path_names, {{"cpu", "root"}}}, "`switch`; `root` under `interconnect: pcie`",
     "Whether a PCIe switch or the CPU's root complex lies between two devices"},
}};

const KeysOf<NetworkSpec> network{"network", {
    {"type", one_of(network_type_names), Key::required, "[How it is wired](clusters.md)"},
    {"switch", preset("switches/"), "plain", "[A model](clusters.md#switches-and-nics), which supplies `bandwidth`, `transport` and `switch_ports`"},
    {"nic", preset("nics/"), "plain", "A model, which supplies `bandwidth`"},
    {"bandwidth", quantity(), "the models'", "The nominal rate of each NIC. It is required without a model"},
    {"latency", quantity(), "0", "The latency of every cable"},
    {"jitter", quantity() | mapping(distribution), "0", "Added to each message on each cable"},
    {"transport", {&NetworkSpec::transport, one_of(transport_names), read_transport}, "`infiniband`",
     "`library: ideal` treats them alike"},
    {"planes", {&NetworkSpec::planes, 1, 64}, "1",
     "[Separate fabrics](clusters.md#planes-and-sites), over which each NIC is split evenly"},
    {"switch_ports", {&NetworkSpec::switch_ports, 1, most_parts}, "64",
     "`fat_tree` and `rail_optimized` add tiers as this demands"},
    {"oversubscription", quantity(), "1", "A leaf's bandwidth to its nodes over that of its uplinks: `2` or `\"2:1\"`"},
    {"uplinks", {std::identity(), tier}, "",
     "Under `leaf`, `spine` and `core`, what differs above that tier: see below"},
    {"sharp", {&NetworkSpec::sharp, truth() | mapping(sharp), read_sharp}, "`false`",
     "Whether the switches can reduce: `true`, or their [settings](#sharp)"},
    {"nodes_per_leaf", {&NetworkSpec::nodes_per_leaf, 1, most_parts}, "from the ports",
     "The nodes under one leaf switch, for `leaf_spine` and `dragonfly`"},
    {"leaves_per_group", {&NetworkSpec::leaves_per_group, 1, most_parts}, "from the ports",
     "The leaf switches in one group of a `dragonfly`"},
    {"dimensions", {&NetworkSpec::dimensions, parts(), read_dimensions}, "near a cube",
     "The sides of a `torus`: a list whose product is `nodes`"},
}};

const KeyTable sites{"sites", {
    {"count", quantity(), Key::required, "The nodes are split evenly, in order"},
    {"bandwidth", quantity(), Key::required, "Between each pair of sites, each way"},
    {"latency", quantity(), "0", "The one-way latency between two sites"},
    {"jitter", quantity() | mapping(distribution), "0", "A random delay, added to each message between sites"},
}};

const KeysOf<NetworkSpec> tier{"tier", {
    {"leaf", {&NetworkSpec::above_leaves, uplink}, "", "The cables above the leaves"},
    {"spine", {&NetworkSpec::above_spines, uplink}, "", "The cables above the spines"},
    {"core", {&NetworkSpec::above_cores, uplink}, "", "The cables above each higher tier"},
}};

const KeysOf<UplinkSpec> uplink{"uplink", {
    {"oversubscription", {&UplinkSpec::oversubscription, quantity(), read_ratio}, "1",
     "The tier's bandwidth downward over its bandwidth upward"},
    {"bandwidth", &UplinkSpec::bandwidth, "as on the tier below", "The rate of one uplink cable"},
    {"latency", &UplinkSpec::latency, "as on the tier below", "The latency of one uplink cable"},
    {"jitter", &UplinkSpec::jitter, "as on the tier below", "A random delay, added to each message on an uplink"},
}};

const KeysOf<SharpSpec> sharp{"sharp", {
    {"bandwidth", &SharpSpec::bandwidth, "unlimited", "The rate at which a switch reduces each child's data"},
    {"latency", &SharpSpec::latency, "0", "Added at each switch that reduces"},
    {"trees", {&SharpSpec::trees, 1, std::numeric_limits<int>::max()}, "unlimited",
     "How many aggregation trees of one collective a switch holds. A full one only passes data through"},
    {"types", {&SharpSpec::types, several(one_of(data_type_names)), read_names<read_data_type>}, "the library's; `ideal` allows all",
     "The element types that the switches can reduce"},
    {"reductions", {&SharpSpec::reductions, several(one_of(reduction_names)), read_names<read_reduction>}, "the library's",
     "The reductions that the switches can do"},
    {"by_default", &SharpSpec::by_default, "`true`",
     "Whether `auto` uses SHARP without `library.sharp: true`. `import` writes `false`"},
}};
// clang-format on

}  // namespace collsim::keys
