#include "configs/keys/keys.hpp"
#include "configs/values/names.hpp"
#include "topologies/cluster.hpp"

namespace collsim::keys {

using namespace value_types;

extern const KeysOf<ProtocolCosts> gpu_protocol, network_protocol, network_send;
extern const KeysOf<ByNodeCount> tree_ceiling, ceiling;
extern const KeysOf<GpuCosts> sharp_cost;
extern const KeysOf<NvlsCosts> nvls;
extern const KeysOf<TunerTable> tuner;
extern const KeysOf<SizeStep> size_step;

using Protocols = ByProtocol<ProtocolCosts>;
template <auto Member>
constexpr auto of_protocol = [](auto& costs) -> ProtocolCosts& { return costs.protocols.*Member; };

// clang-format off
const KeysOf<NcclSettings> library{"library", {
    {"name", one_of(library_names), "`nccl`", "The library whose algorithms and costs are modelled"},
    {"version", quantity(), "`\"2.30\"`",
     "Whose [tuner and defaults](nccl.md#versions), from 2.18 to 2.32. A log's own wins"},
    {"algorithm", {&NcclSettings::algorithms, text() | list(), read_algorithms}, "`auto`",
     "What the tuner may choose in every collective, as `NCCL_ALGO`: `Ring,Tree`, `^NVLS` or `Tree;allgather:Ring`"},
    {"protocol", {&NcclSettings::protocols, text() | list() | one_of(protocol_choices), read_protocols}, "`auto`",
     "What the tuner may choose, as `NCCL_PROTO`: `LL,Simple` or `^LL128`. Send and receive choose their own"},
    {"channels", quantity(), "`auto`",
     "Sets both `min_channels` and `max_channels`, from 1 to 64. Small sizes still use fewer, and NVLS keeps its own"},
    {"min_channels", {&NcclSettings::fewest_channels, 1, most_nccl_channels}, "1",
     "The fewest channels, as `NCCL_MIN_NCHANNELS`"},
    {"max_channels", {&NcclSettings::most_channels, 1, most_nccl_channels}, "64",
     "The most channels, as `NCCL_MAX_NCHANNELS`"},
    {"sharp", &NcclSettings::sharp, "the switches' `by_default`",
     "Whether the network's switches may reduce, as `NCCL_COLLNET_ENABLE`"},
    {"graphs", &NcclSettings::graphs, "`false`",
     "Whether kernels are launched from CUDA graphs, which spares the host"},
    {"nvls", &NcclSettings::nvls, "`true`", "Whether NVSwitches may reduce, as `NCCL_NVLS_ENABLE`"},
    {"pxn", &NcclSettings::pxn, "`true`; `false` for RCCL",
     "Whether a GPU sends through the GPU of its host that is on the receiver's rail"},
    {"queue_pairs", {&NcclSettings::queue_pairs, 1, 128}, "1",
     "Up to 128 routes that a connection is striped over under ECMP, as `NCCL_IB_QPS_PER_CONNECTION`"},
    {"gpus_per_thread", {&NcclSettings::gpus_per_thread, 1, 1024}, "1",
     "How many GPUs one host thread launches, as `-g` of nccl-tests"},
    {"gpu", mapping(nccl_gpu), "the cluster's preset", "The GPU's [constants](nccl.md#constants) to change"},
    {"network", mapping(nccl_network), "the cluster's preset",
     "The transport's [constants](nccl.md#constants) to change"},
}};

const KeysOf<GpuCosts> nccl_gpu{"nccl_gpu", {
    {"like", preset("nccl/gpus/"), "", "The preset to start from. It is needed where the GPUs have no model"},
    {"kernel_latency", &GpuCosts::kernel_latency, "", "The time from a rank's joining to its first message"},
    {"launch_per_gpu", &GpuCosts::launch_per_gpu, "",
     "A thread's time for each GPU that it drives. It is a floor under the time, and not added to it"},
    {"launch_per_peer", &GpuCosts::launch_per_peer, "",
     "A thread's further time, in an all-to-all, for each peer of each GPU that it drives"},
    {"nvlink_efficiency", {&GpuCosts::nvlink_efficiency, 0.001, 1}, "",
     "The share of the nominal rate that is reached through a switch"},
    {"mesh_efficiency", {&GpuCosts::mesh_efficiency, 0.001, 1}, "",
     "The share of the nominal rate that is reached in a mesh"},
    {"mesh_hop_latency", &GpuCosts::mesh_hop_latency, "",
     "Added to each hop in a mesh, except to a send of more than 16 KiB"},
    {"copy_bandwidth", &GpuCosts::copy_bandwidth, "",
     "The rate of the local copies at the ends of a ring or an all-to-all"},
    {"ll", {of_protocol<&Protocols::ll>, gpu_protocol}, "",
     "What LL costs on a GPU: `startup`, `hop_latency`, `drift` and `channel_bandwidth`"},
    {"ll128", {of_protocol<&Protocols::ll128>, gpu_protocol}, "", "What LL128 costs on a GPU"},
    {"simple", {of_protocol<&Protocols::simple>, gpu_protocol}, "", "What the simple protocol costs on a GPU"},
    {"send_recv", {&GpuCosts::send_recv, gpu_protocol}, "", "What send and receive cost on a GPU"},
    {"tree", {&GpuCosts::tree, tree_ceiling}, "",
     "The ceiling of a tree's channel, on `two_nodes` and on `more_nodes`"},
    {"nvls", {&GpuCosts::nvls, nvls}, "", "The costs of reducing in an NVSwitch"},
    {"sharp", {std::identity(), sharp_cost}, "", "What SHARP costs on a GPU: `channel_bandwidth` and `chunk_overhead`"},
    {"tuner", {&GpuCosts::tuner, tuner}, "", "The figures of NCCL's graph/tuning.cc"},
}};

const KeysOf<ProtocolCosts> gpu_protocol{"gpu_protocol", {
    {"hop_latency", &ProtocolCosts::hop_latency, "", "Added to each message"},
    {"channel_bandwidth", &ProtocolCosts::channel_bandwidth, "", "The ceiling of one channel"},
    {"startup", &ProtocolCosts::startup, "", "The time before the first message"},
    {"drift", &ProtocolCosts::drift, "", "How far channels drift apart"},
}};

const KeysOf<ByNodeCount> tree_ceiling{"tree_ceiling", {
    {"two_nodes", &ByNodeCount::two_nodes, "", "The ceiling on two nodes"},
    {"more_nodes", &ByNodeCount::more_nodes, "", "The ceiling on more than two nodes"},
}};

const KeysOf<ByNodeCount> ceiling{"ceiling", {
    {"one_node", &ByNodeCount::one_node, "", "The ceiling within a node"},
    {"two_nodes", &ByNodeCount::two_nodes, "", "The ceiling on two nodes"},
    {"more_nodes", &ByNodeCount::more_nodes, "", "The ceiling on more than two nodes"},
}};

const KeysOf<NvlsCosts> nvls{"nvls", {
    {"channels", {&NvlsCosts::channels, 1, most_nccl_channels}, "", "How many channels NVLS uses"},
    {"channels_on_two_nodes", {&NvlsCosts::channels_on_two_nodes, 1, most_nccl_channels}, "",
     "How many channels NVLS uses on two nodes, where that differs"},
    {"efficiency", {&NvlsCosts::efficiency, 0.001, 1}, "", "The share of the nominal rate that is reached"},
    {"bandwidth", &NvlsCosts::bandwidth, "", "The ceiling on size over time"},
    {"two_nodes", &NvlsCosts::two_nodes, "", "The ceiling on size over time for `nvls_tree` on two nodes"},
    {"more_nodes", &NvlsCosts::more_nodes, "",
     "The ceiling on size over time for `nvls_tree` on more than two nodes, for each eight heads"},
    {"chunk_overhead", &NvlsCosts::chunk_overhead, "", "The time added to each chunk"},
    {"startup", &NvlsCosts::startup, "", "The time before the first message"},
    {"startup_per_gpu", &NvlsCosts::startup_per_gpu, "", "Added to `startup` for each GPU of a node"},
    {"drift", &NvlsCosts::drift, "", "How far channels drift apart"},
}};

const KeysOf<GpuCosts> sharp_cost{"sharp_cost", {
    {"channel_bandwidth", &GpuCosts::sharp_channel_bandwidth, "", "The ceiling of one channel"},
    {"chunk_overhead", &GpuCosts::sharp_chunk_overhead, "", "The time added to each chunk"},
}};

const KeysOf<TunerTable> tuner{"tuner", {
    {"path_bandwidth", &TunerTable::path_bandwidth, "", "The rate that NCCL's graph search gives a channel"},
    {"nvls_path_bandwidth", &TunerTable::nvls_path_bandwidth, "",
     "The rate that NCCL's graph search gives a channel of NVLS"},
    {"least_hop", &TunerTable::least_hop, "", "The least latency of a hop within a node"},
    {"ll", {&TunerTable::ll, ceiling}, "", "Ceilings of LL"},
    {"ring_ll128", &TunerTable::ring_ll128, "", "The ceiling of a ring's channel under LL128"},
    {"tree", {&TunerTable::tree, ceiling}, "", "Ceilings of a tree's channel"},
    {"tree_ll128", {&TunerTable::tree_ll128, ceiling}, "", "Ceilings of a tree's channel under LL128"},
    {"nvls_tree", {&TunerTable::nvls_tree, ceiling}, "", "Ceilings of a head's rate under `nvls_tree`"},
    {"older_nvls_tree", &TunerTable::older_nvls_tree, "",
     "The ceiling of `nvls_tree` on more than two nodes, in 2.28 and 2.29"},
    {"nvls_efficiency", {&TunerTable::nvls_efficiency, 0.001, 1}, "",
     "The share of its bandwidth that NVLS is credited with"},
    {"hopper_or_later", &TunerTable::hopper_or_later, "", "Whether the rules for Hopper apply"},
    {"corrects_nvls_tree", &TunerTable::corrects_nvls_tree, "",
     "Whether the correction for medium sizes applies to `nvls_tree`"},
    {"ll128_in_node", &TunerTable::ll128_in_node, "", "Whether LL128 is allowed on a single node"},
    {"ll128_across_nodes", &TunerTable::ll128_across_nodes, "", "Whether LL128 is allowed between nodes"},
    {"pxn", &TunerTable::pxn, "", "The default of `library.pxn`"},
    {"pat", &TunerTable::pat, "", "Whether the tuner weighs PAT"},
}};

const KeysOf<NetworkCosts> nccl_network{"nccl_network", {
    {"like", preset("nccl/transports/"), "", "The preset to start from"},
    {"efficiency", {&NetworkCosts::efficiency, 0.001, 1}, "", "The share of the nominal rate that is reached"},
    {"ll", {of_protocol<&Protocols::ll>, network_protocol}, "",
     "What LL costs on the network: `hop_latency` and `channel_bandwidth`. The latency includes the proxy thread and two cables of up to 0.5 us, which are not counted again"},
    {"ll128", {of_protocol<&Protocols::ll128>, network_protocol}, "", "What LL128 costs on the network"},
    {"simple", {of_protocol<&Protocols::simple>, network_protocol}, "",
     "What the simple protocol costs on the network"},
    {"proxy_per_channel", &NetworkCosts::proxy_per_channel, "",
     "Added to a hop of a ring or tree for each further channel, as one thread serves them in turn"},
    {"proxy_per_peer", &NetworkCosts::proxy_per_peer, "",
     "Added to a send for each peer that the same thread serves over the network"},
    {"fetch", {&NetworkCosts::fetch, size_step}, "",
     "A message of `from` bytes or more on the wire waits `latency`, for the NIC to fetch what is too long to send inline"},
    {"rendezvous", {&NetworkCosts::rendezvous, size_step}, "",
     "A message of `from` bytes or more on the wire waits `latency`, for a handshake. Under LL, this wait, `fetch` and the proxy's turns also hold up the connection"},
    {"send_recv", {&NetworkCosts::send_recv, network_send}, "",
     "`channel_bandwidth`, the ceiling of one of a peer's channels"},
    {"sharp_latency", &NetworkCosts::sharp_latency, "", "Up the aggregation tree and down again"},
}};

const KeysOf<ProtocolCosts> network_protocol{"network_protocol", {
    {"hop_latency", &ProtocolCosts::hop_latency, "", "Added to each message"},
    {"channel_bandwidth", &ProtocolCosts::channel_bandwidth, "", "The ceiling of one channel"},
}};

const KeysOf<ProtocolCosts> network_send{"network_send", {
    {"channel_bandwidth", &ProtocolCosts::channel_bandwidth, "", "The ceiling of one of a peer's channels"},
}};

const KeysOf<SizeStep> size_step{"size_step", {
    {"from", &SizeStep::from, "", "The least size on the wire"},
    {"latency", &SizeStep::latency, "", "Added from that size on"},
}};
// clang-format on

}  // namespace collsim::keys
