#include "sim/libraries/nccl/cost_model.hpp"

#include <algorithm>
#include <bit>

#include "sim/libraries/nccl/channels.hpp"

namespace collsim {
namespace {

// Send and receive, after enqueue.cc and graph/paths.cc in NCCL 2.30.
constexpr Bytes largest_ll_message = 16_KiB;
constexpr Bytes smallest_part = 64_KiB;
constexpr Bytes largest_part = 16_MiB;
constexpr std::int64_t most_peer_channels = 32;
constexpr Bandwidth nic_rate_a_channel = 14_GBps;
constexpr std::int64_t peers_a_batch = 8;

constexpr Bytes largest_nvls_chunk = 128_KiB;

CostModel protocol_cost_model(Protocol protocol, std::uint32_t channels, const Call& call) {
  const NcclSettings& settings = call.settings;
  const Duration in_mesh = call.layout.switched ? Duration{} : settings.gpu.mesh_hop_latency;
  const ProtocolCosts& gpu = settings.gpu.protocols[protocol];
  const ProtocolCosts& network = settings.network.protocols[protocol];
  return {.protocol = protocol,
          .channels = channels,
          .startup = gpu.startup,
          .nvlink = {.latency = extended(gpu.hop_latency, in_mesh),
                     .ceiling = gpu.channel_bandwidth,
                     .wire_bytes_per_byte = wire_bytes_per_byte[protocol],
                     .drift = gpu.drift},
          .network = {.latency = network.hop_latency,
                      .ceiling = std::min(gpu.channel_bandwidth, network.channel_bandwidth),
                      .wire_bytes_per_byte = wire_bytes_per_byte[protocol]}};
}

/// One proxy thread serves the channels in turn.
Duration proxy_queueing_of(std::uint32_t channels, const Call& call) {
  return on_clock(Seconds{call.settings.network.proxy_per_channel} * (channels - 1));
}

/// A ring's last step only copies a block out, and a gather's first also copies one in.
Seconds time_copying_blocks(const Call& call) {
  const Collective& collective = call.collective;
  if (has_root(collective.op) || collective.op == Operation::send_recv) return {};
  const int copies = reduces(collective.op) ? 1 : 2;
  return collective.size() / collective.rank_count() * copies / call.settings.gpu.copy_bandwidth;
}

/// Each of `shards` goes through the NVSwitch, and on along its head's rail.
CostModel through_nvswitch_costs(double shards, std::uint32_t channels, const Call& call) {
  const GpuCosts& gpu = call.settings.gpu;
  CostModel cost_model = protocol_cost_model(Protocol::simple, channels, call);
  cost_model.startup =
      on_clock(gpu.nvls.startup + Seconds{gpu.nvls.startup_per_gpu} * call.layout.gpus_per_node);
  // A chunk's overhead was fitted on eight heads. More of them share the same channels, as far as
  // their chunks are full.
  const double heads = call.layout.heads();
  const double fullness =
      std::min(1.0, call.collective.size().count / (heads * channels * largest_nvls_chunk.count));
  const double sharing = 1 + std::max(heads / 8 - 1, 0.0) * fullness;
  cost_model.nvlink = {
      .ceiling = gpu.nvls.bandwidth / shards,
      .per_message = on_clock(Seconds{gpu.nvls.chunk_overhead} * sharing / slices_on_a_rail),
      .wire_bytes_per_byte = std::max(1.0, gpu.nvlink_efficiency / gpu.nvls.efficiency),
      .drift = gpu.nvls.drift};
  return cost_model;
}

HopCost hop_to_a_reducing_switch(const Call& call) {
  const GpuCosts& gpu = call.settings.gpu;
  const Bandwidth reducing =
      gpu.sharp_channel_bandwidth * call.layout.channels / call.layout.heads();
  return {.latency = call.settings.network.sharp_latency / 2,  // up, and again down
          .ceiling = reduces(call.collective.op) ? reducing : unlimited,
          .per_message = gpu.sharp_chunk_overhead / slices_on_a_rail};
}

/// Enough to keep parts small, from what each peer has when all are served at once, up to `most`.
std::int64_t peer_channels(Bytes size, std::int64_t when_all_are_served, std::int64_t most) {
  std::int64_t channels = std::clamp<std::int64_t>(ceil_div(size.count, smallest_part.count), 1,
                                                   std::clamp(when_all_are_served, 1L, most));
  while (size / channels > largest_part && 2 * channels <= most) channels *= 2;
  return channels;
}

}  // namespace

CostModel ring_costs(Protocol protocol, std::uint32_t channels, const Call& call) {
  CostModel cost_model = protocol_cost_model(protocol, channels, call);
  cost_model.proxy_queueing = proxy_queueing_of(channels, call);
  cost_model.nvlink.copying = time_copying_blocks(call);
  return cost_model;
}

CostModel tree_costs(Protocol protocol, std::uint32_t channels, const Call& call) {
  CostModel cost_model = protocol_cost_model(protocol, channels, call);
  cost_model.proxy_queueing = proxy_queueing_of(channels, call);
  cost_model.network.ceiling =
      std::min(cost_model.network.ceiling, call.settings.gpu.tree.on(call.layout.nodes()));
  return cost_model;
}

CostModel nvls_costs(Protocol /*protocol*/, std::uint32_t channels, const Call& call) {
  CostModel cost_model = through_nvswitch_costs(call.layout.heads(), channels, call);
  cost_model.network = hop_to_a_reducing_switch(call);
  return cost_model;
}

CostModel nvls_tree_costs(Protocol /*protocol*/, std::uint32_t channels, const Call& call) {
  const double heads = call.layout.heads();
  const NvlsCosts& nvls = call.settings.gpu.nvls;
  CostModel cost_model = through_nvswitch_costs(2 * heads, channels, call);
  // Each rail has trees of its own, and the ceiling on many nodes is that of eight rails.
  const Bandwidth deep =
      call.layout.nodes() > 2 ? nvls.more_nodes * std::max(1.0, heads / 8) : unlimited;
  cost_model.network.ceiling = std::min(nvls.two_nodes, deep) / (2 * heads);
  return cost_model;
}

CostModel sharp_costs(Protocol protocol, std::uint32_t channels, const Call& call) {
  CostModel cost_model = protocol_cost_model(protocol, channels, call);
  cost_model.nvlink.ceiling = unlimited;
  cost_model.network = hop_to_a_reducing_switch(call);
  return cost_model;
}

// Only one system has timed PAT, so its rate and its start are what the tuner believes.
CostModel pat_costs(Protocol protocol, std::uint32_t channels, const Call& call) {
  constexpr std::chrono::nanoseconds for_each_rank{2800};
  CostModel cost_model = protocol_cost_model(protocol, channels, call);
  cost_model.startup = for_each_rank * call.collective.rank_count();
  cost_model.network.ceiling = call.layout.rail * 0.75;
  cost_model.network.latency = call.settings.network.protocols.ll128.hop_latency;
  cost_model.plans_shares = false;
  return cost_model;
}

CostModel msccl_costs(Protocol protocol, std::uint32_t channels, const Call& call) {
  CostModel cost_model = protocol_cost_model(protocol, channels, call);
  cost_model.proxy_queueing = proxy_queueing_of(channels, call);
  cost_model.nvlink.drift = {};  // fitted to whole channels, and not to single messages
  cost_model.plans_shares = false;
  return cost_model;
}

CostModel send_recv_costs(const Call& call) {
  const auto& [cluster, settings, layout, collective, down] = call;
  const std::int64_t ranks = collective.rank_count();
  const Bytes size = collective.size() / (collective.op == Operation::send_recv ? 1 : ranks);
  CostModel cost_model =
      protocol_cost_model(size > largest_ll_message ? Protocol::simple : Protocol::ll, 1, call);

  const std::int64_t all =
      std::min<std::int64_t>(std::bit_ceil(layout.channels), most_peer_channels);
  const std::int64_t inside = peer_channels(size, all / ranks, all);
  auto between = static_cast<std::int64_t>(std::bit_ceil(
      static_cast<std::uint64_t>(std::min(layout.rail / nic_rate_a_channel, 1e3)) + 1));
  if (settings.version <= 28) between = 2;
  while (between > 1 && between * ceil_div(ranks, peers_a_batch) > all) between /= 2;
  between = peer_channels(size, between, between);

  cost_model.channels = layout.nodes() == 1 ? inside : between;
  cost_model.startup = settings.gpu.send_recv.startup;
  if (cost_model.protocol == Protocol::simple) {
    cost_model.nvlink.latency = settings.gpu.send_recv.hop_latency;
    cost_model.nvlink.drift = settings.gpu.send_recv.drift;
  }
  cost_model.nvlink.ceiling = settings.gpu.send_recv.channel_bandwidth * inside;
  cost_model.nvlink.copying = time_copying_blocks(call);

  // One proxy thread serves every peer. A channel takes a batch of peers at a time.
  const bool has_many_peers = collective.op == Operation::all_to_all;
  const std::int64_t far_peers = has_many_peers ? ranks - layout.gpus_per_node : 1;
  const std::int64_t rounds = has_many_peers ? ceil_div(ranks * between, peers_a_batch * all) : 1;
  cost_model.network = {
      .latency = on_clock(Seconds{settings.network.protocols.simple.hop_latency} * rounds +
                          Seconds{settings.network.proxy_per_peer} * far_peers),
      .ceiling = settings.network.send_recv.channel_bandwidth * between};
  if (layout.nodes() > 1) cost_model.protocol = Protocol::simple;  // LL stays off the network
  return cost_model;
}

}  // namespace collsim
