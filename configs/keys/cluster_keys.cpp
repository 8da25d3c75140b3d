#include "configs/keys/keys.hpp"
#include "sim/schedule/collective.hpp"
#include "topologies/cluster.hpp"

namespace collsim::keys {

using namespace value_types;

// clang-format off
const KeyTable distribution{"distribution", {
    {"distribution", one_of(distribution_names), "`exponential` for jitter, else `constant`", ""},
    {"mean", quantity(), "", "Of the delay itself, for all but `uniform` and `samples`"},
    {"stddev", quantity(), "",
     "For `normal`, where a negative draw counts as zero, and `log_normal`"},
    {"min", quantity(), "0", "For `uniform`"},
    {"max", quantity(), "", "For `uniform`"},
    {"tail_index", quantity(), "",
     "For `pareto`, and above 1. The smaller it is, the heavier the tail"},
    {"samples", text() | list(), "",
     "Measured times, or a file of them. `distribution` can then be left out"},
    {"unit", text(), "the file's", "Of the times in that file"},
    {"column", quantity(), "the one with a unit of time", "Of that file"},
}};

const KeyTable cluster{"cluster", {
    {"nodes", quantity(), "", "How many hosts to [generate](#generated-clusters)"},
    {"node", preset("nodes/") | mapping(node), "one plain GPU",
     "What each host is: a [mapping](#node), or a preset"},
    {"nodes_per_nvlink_domain", quantity(), "1, or the preset's",
     "Hosts in a row whose GPUs share NVLink"},
    {"network", mapping(network), "none",
     "The generated [network](#network). A cluster that fits one NVLink domain needs none"},
    {"sites", mapping(sites), "one", "`{count, bandwidth, latency, jitter}`: [sites](clusters.md#planes-and-sites) joined by long links"},
    {"failover", truth(), "`false`", "Whether a GPU whose NIC is down sends through its neighbours on NVLink. Otherwise it waits"},
    {"routing", one_of(routing_names), "`ecmp`",
     "Whether a connection is hashed onto one shortest route, or spread over all"},
    {"gpus", parts(), "",
     "Names or ranges, for an [explicit cluster](#explicit-clusters). A GPU's position is its rank, and each is a node of its own"},
    {"hosts", parts(), "",
     "In place of `gpus`: names or ranges of nodes, in the order of ranks. Their `node` has no `nics`"},
    {"nvlink_domains", parts(), "",
     "One range of `hosts` for each domain. Any other host is a domain of its own"},
    {"switches", several(text() | mapping(network_switch)), "none",
     "Names, ranges, or `{name, sharp}`"},
    {"links", several(mapping(link)), "none", "Full-duplex cables"},
    {"transport", one_of(transport_names), "`infiniband`", "Of an explicit cluster"},
    {"sharp", mapping(sharp), "", "The [settings](#sharp) of its switches that reduce"},
}};

const KeyTable network_switch{"switch", {
    {"name", parts(), Key::required, "A name or a range"},
    {"sharp", truth(), "`false`", "Whether it can reduce"},
}};

const KeyTable link{"link", {
    {"between", list(), Key::required,
     "Two ends. Two ranges link every pair, and a range with itself makes a full mesh"},
    {"bandwidth", quantity(), Key::required, "Each way"},
    {"latency", quantity(), "0", "Of one cable"},
    {"jitter", quantity() | mapping(distribution), "0", "Added to each message"},
    {"cables", quantity(), "1", "How many run in parallel"},
}};

const KeyTable node{"node", {
    {"preset", preset("nodes/"), "none", "A machine to start from"},
    {"gpu", preset("gpus/"), "plain", "A GPU model, which supplies `nvlink`"},
    {"gpus", quantity(), "1", "GPUs in the node"},
    {"nics", quantity(), "one a GPU", "Network adapters"},
    {"interconnect", one_of(interconnect_names), "`switch`; `mesh` for `gh200` and `mi300x`",
     "How the GPUs are joined"},
    {"nvlink", mapping(nvlink), "the model's", "See below"},
    {"pcie", mapping(pcie), "fast enough for the NICs", "[The way from GPU to NIC](clusters.md#pcie)"},
    {"reduce_bandwidth", quantity(), "unlimited", "How fast a GPU adds what it receives"},
}};

const KeyTable nvlink{"nvlink", {
    {"bandwidth", quantity(), "the model's",
     "A GPU's total, each way. A mesh shares it evenly among the peers"},
    {"latency", quantity(), "the model's, or 0", "Of one cable. A path through the switch has two"},
    {"jitter", quantity() | mapping(distribution), "0", "Added to each message on each cable"},
    {"mesh_link_bandwidth", quantity(), "the model's, or no cap",
     "The most that one pair in a mesh gets"},
}};

const KeyTable pcie{"pcie", {
    {"generation", quantity(), "the model's, or 5", "1 to 6"},
    {"lanes", quantity(), "16", "Of each GPU and NIC"},
    {"path", one_of(pcie_path_names), "`switch`; `root` under `interconnect: pcie`",
     "Whether a PCIe switch or the CPU's root complex lies between two devices"},
}};

const KeyTable network{"network", {
    {"type", one_of(network_type_names), Key::required, "[How it is wired](clusters.md)"},
    {"bandwidth", quantity(), Key::required, "Nominal, for each NIC"},
    {"latency", quantity(), "0", "Of every cable"},
    {"jitter", quantity() | mapping(distribution), "0", "Added to each message on each cable"},
    {"transport", one_of(transport_names), "`infiniband`", "`library: ideal` treats them alike"},
    {"planes", quantity(), "1", "[Separate fabrics](clusters.md#planes-and-sites), over which each NIC is split evenly"},
    {"switch_ports", quantity(), "64", "`fat_tree` and `rail_optimized` add tiers as this demands"},
    {"oversubscription", quantity(), "1", "At the leaves: `2` or `\"2:1\"`"},
    {"uplinks", mapping(tier), "",
     "Under `leaf`, `spine` and `core`, what differs above that tier: see below"},
    {"sharp", truth() | mapping(sharp), "`false`",
     "Whether the switches can reduce: `true`, or their [settings](#sharp)"},
    {"nodes_per_leaf", quantity(), "from the ports", "For `leaf_spine` and `dragonfly`"},
    {"leaves_per_group", quantity(), "from the ports", "For `dragonfly`"},
    {"dimensions", parts(), "near a cube", "For `torus`: a list whose product is `nodes`"},
}};

const KeyTable sites{"sites", {
    {"count", quantity(), Key::required, "The nodes are split evenly, in order"},
    {"bandwidth", quantity(), Key::required, "Between each pair of sites, each way"},
    {"latency", quantity(), "0", "One way"},
    {"jitter", quantity() | mapping(distribution), "0", "Added to each message"},
}};

const KeyTable tier{"tier", {
    {"leaf", mapping(uplink), "", "The cables above the leaves"},
    {"spine", mapping(uplink), "", "The cables above the spines"},
    {"core", mapping(uplink), "", "The cables above each higher tier"},
}};

const KeyTable uplink{"uplink", {
    {"oversubscription", quantity(), "1", "Of that tier"},
    {"bandwidth", quantity(), "as on the tier below", "Of one cable"},
    {"latency", quantity(), "as on the tier below", "Of one cable"},
    {"jitter", quantity() | mapping(distribution), "as on the tier below",
     "Added to each message"},
}};

const KeyTable sharp{"sharp", {
    {"bandwidth", quantity(), "unlimited", "The rate at which a switch reduces each child's data"},
    {"latency", quantity(), "0", "Added at each switch that reduces"},
    {"trees", quantity(), "unlimited",
     "How many aggregation trees of one collective a switch holds. A full one only passes data through"},
    {"types", several(one_of(data_type_names)), "the library's; `ideal` allows all",
     "What it can reduce"},
    {"reductions", several(one_of(reduction_names)), "the library's", "How it can reduce"},
    {"by_default", truth(), "`true`",
     "Whether `auto` uses SHARP without `library.sharp: true`. `import` writes `false`"},
}};
// clang-format on

}  // namespace collsim::keys
