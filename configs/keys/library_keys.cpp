#include "configs/keys/keys.hpp"
#include "topologies/cluster.hpp"

namespace collsim::keys {

using namespace value_types;

// clang-format off
const KeyTable library{"library", {
    {"name", one_of(library_names), "`nccl`", ""},
    {"version", quantity(), "`\"2.30\"`", "Whose [tuner and defaults](nccl.md#versions), back to 2.18. A log's own wins"},
    {"algorithm", text() | list(), "`auto`",
     "What the tuner may choose in every collective, as `NCCL_ALGO`: `Ring,Tree`, `^NVLS` or `Tree;allgather:Ring`"},
    {"protocol", text() | list() | one_of(protocol_choices), "`auto`",
     "As `NCCL_PROTO`, in the same forms. Send and receive choose their own"},
    {"channels", quantity(), "`auto`",
     "1 to 64: both of the next two. Small sizes still use fewer, and NVLS keeps its own"},
    {"min_channels", quantity(), "1", "As `NCCL_MIN_NCHANNELS`"},
    {"max_channels", quantity(), "64", "As `NCCL_MAX_NCHANNELS`"},
    {"sharp", truth(), "the switches' `by_default`",
     "Whether the network's switches may reduce, as `NCCL_COLLNET_ENABLE`"},
    {"graphs", truth(), "`false`", "Whether kernels are launched from CUDA graphs, which spares the host"},
    {"nvls", truth(), "`true`", "Whether NVSwitches may reduce, as `NCCL_NVLS_ENABLE`"},
    {"pxn", truth(), "`true`; `false` for RCCL",
     "Whether a GPU sends through the GPU of its host that is on the receiver's rail"},
    {"queue_pairs", quantity(), "1",
     "Up to 128 routes that a connection is striped over under ECMP, as `NCCL_IB_QPS_PER_CONNECTION`"},
    {"gpus_per_thread", quantity(), "1",
     "How many GPUs one host thread launches, as `-g` of nccl-tests"},
    {"gpu", mapping(nccl_gpu), "the cluster's preset",
     "[Constants](nccl.md#constants) to change"},
    {"network", mapping(nccl_network), "the cluster's preset", "The same, for the transport"},
}};

const KeyTable nccl_gpu{"nccl_gpu", {
    {"like", preset("nccl/gpus/"), "",
     "The preset to start from. It is needed where the GPUs have no model"},
    {"kernel_latency", quantity(), "", "From joining to the first message"},
    {"launch_per_gpu", quantity(), "",
     "A thread's time for each GPU that it drives. It is a floor under the time, and not added to it"},
    {"launch_per_peer", quantity(), "", "The same, in an all-to-all, for each peer of each"},
    {"nvlink_efficiency", quantity(), "",
     "The share of the nominal rate that is reached through a switch"},
    {"mesh_efficiency", quantity(), "", "The same in a mesh"},
    {"mesh_hop_latency", quantity(), "",
     "Added to each hop in a mesh, except to a send of more than 16 KiB"},
    {"copy_bandwidth", quantity(), "",
     "Of the local copies at the ends of a ring or an all-to-all"},
    {"ll", mapping(gpu_protocol), "",
     "The protocol's `startup`, `hop_latency`, `drift` and `channel_bandwidth`"},
    {"ll128", mapping(gpu_protocol), "", "The same"},
    {"simple", mapping(gpu_protocol), "", "The same"},
    {"send_recv", mapping(gpu_protocol), "", "The same"},
    {"tree", mapping(tree_ceiling), "",
     "The ceiling of a tree's channel, on `two_nodes` and on `more_nodes`"},
    {"nvls", mapping(nvls), "", "The costs of reducing in an NVSwitch"},
    {"sharp", mapping(sharp_cost), "", "`channel_bandwidth` and `chunk_overhead`"},
    {"tuner", mapping(tuner), "", "The figures of NCCL's graph/tuning.cc"},
}};

const KeyTable gpu_protocol{"gpu_protocol", {
    {"hop_latency", quantity(), "", "Added to each message"},
    {"channel_bandwidth", quantity(), "", "The ceiling of one channel"},
    {"startup", quantity(), "", "Before the first message"},
    {"drift", quantity(), "", "How far channels drift apart"},
}};

const KeyTable tree_ceiling{"tree_ceiling", {
    {"two_nodes", quantity(), "", "The ceiling on two nodes"},
    {"more_nodes", quantity(), "", "The ceiling on more"},
}};

const KeyTable ceiling{"ceiling", {
    {"one_node", quantity(), "", "The ceiling within a node"},
    {"two_nodes", quantity(), "", "The ceiling on two nodes"},
    {"more_nodes", quantity(), "", "The ceiling on more"},
}};

const KeyTable nvls{"nvls", {
    {"channels", quantity(), "", "How many it uses"},
    {"channels_on_two_nodes", quantity(), "", "Where that differs"},
    {"efficiency", quantity(), "", "The share of the nominal rate that is reached"},
    {"bandwidth", quantity(), "", "The ceiling on size over time"},
    {"two_nodes", quantity(), "", "The same for `nvls_tree` on two nodes"},
    {"more_nodes", quantity(), "", "The same on more, for each eight heads"},
    {"chunk_overhead", quantity(), "", "For each chunk"},
    {"startup", quantity(), "", "Before the first message"},
    {"startup_per_gpu", quantity(), "", "The same, for each GPU of a node"},
    {"drift", quantity(), "", "How far channels drift apart"},
}};

const KeyTable sharp_cost{"sharp_cost", {
    {"channel_bandwidth", quantity(), "", "The ceiling of one channel"},
    {"chunk_overhead", quantity(), "", "For each chunk"},
}};

const KeyTable tuner{"tuner", {
    {"path_bandwidth", quantity(), "", "That the graph search gives a channel"},
    {"nvls_path_bandwidth", quantity(), "", "The same for NVLS"},
    {"least_hop", quantity(), "", "The least latency of a hop within a node"},
    {"ll", mapping(ceiling), "", "Ceilings of LL"},
    {"ring_ll128", quantity(), "", "The ceiling of a ring's channel under LL128"},
    {"tree", mapping(ceiling), "", "Ceilings of a tree's channel"},
    {"tree_ll128", mapping(ceiling), "", "The same under LL128"},
    {"nvls_tree", mapping(ceiling), "", "The same for `nvls_tree`"},
    {"older_nvls_tree", quantity(), "", "The same on more than two nodes, in 2.28 and 2.29"},
    {"nvls_efficiency", quantity(), "", "The share of its bandwidth that NVLS is credited with"},
    {"hopper_or_later", truth(), "", "Whether the rules for Hopper apply"},
    {"corrects_nvls_tree", truth(), "",
     "Whether the correction for medium sizes applies to `nvls_tree`"},
    {"ll128_in_node", truth(), "", "Whether LL128 is allowed within a node"},
    {"ll128_across_nodes", truth(), "", "Whether it is allowed between nodes"},
    {"pxn", truth(), "", "The default of `library.pxn`"},
    {"pat", truth(), "", "Whether the tuner weighs PAT"},
}};

const KeyTable nccl_network{"nccl_network", {
    {"like", preset("nccl/transports/"), "", "The preset to start from"},
    {"efficiency", quantity(), "", "The share of the nominal rate that is reached"},
    {"ll", mapping(network_protocol), "",
     "`hop_latency` and `channel_bandwidth`. The latency includes the proxy thread and two cables of up to 0.5 us, which are not counted again"},
    {"ll128", mapping(network_protocol), "", "The same"},
    {"simple", mapping(network_protocol), "", "The same"},
    {"proxy_per_channel", quantity(), "",
     "Added to a hop of a ring or tree for each further channel, as one thread serves them in turn"},
    {"proxy_per_peer", quantity(), "", "Added to a send for each peer that the same thread serves over the network"},
    {"fetch", mapping(size_step), "",
     "A message of `from` bytes or more on the wire waits `latency`, for the NIC to fetch what is too long to send inline"},
    {"rendezvous", mapping(size_step), "",
     "The same, for a handshake. Under LL, these and the proxy's turns also hold up the connection"},
    {"send_recv", mapping(network_send), "",
     "`channel_bandwidth`, the ceiling of one of a peer's channels"},
    {"sharp_latency", quantity(), "", "Up the aggregation tree and down again"},
}};

const KeyTable network_protocol{"network_protocol", {
    {"hop_latency", quantity(), "", "Added to each message"},
    {"channel_bandwidth", quantity(), "", "The ceiling of one channel"},
}};

const KeyTable network_send{"network_send", {
    {"channel_bandwidth", quantity(), "", "The ceiling of one of a peer's channels"},
}};

const KeyTable size_step{"size_step", {
    {"from", quantity(), "", "The least size on the wire"},
    {"latency", quantity(), "", "Added from that size on"},
}};
// clang-format on

}  // namespace collsim::keys
