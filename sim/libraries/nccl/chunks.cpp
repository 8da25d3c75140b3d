// The sizes and thresholds are those of enqueue.cc in NCCL 2.30.
#include "sim/libraries/nccl/chunks.hpp"

#include <algorithm>
#include <bit>

namespace collsim {
namespace {

constexpr ByProtocol<Bytes> slot_payload{32_KiB, 576000_B, 512_KiB};
constexpr ByProtocol<Bytes> least_for_a_channel{4_KiB, 5_KiB, 32_KiB};
constexpr ByProtocol<Bytes> all_reduce_cell{4_KiB, 16_KiB, 16_KiB};

/// Each channel must have enough data for that many `parts`.
std::uint32_t channels_worth_using(Protocol protocol, const Call& call, std::int64_t parts = 1) {
  const Collective& collective = call.collective;
  const Bytes least = least_for_a_channel[protocol] * parts;
  const Bytes cell = all_reduce_cell[protocol] * (collective.op == Operation::all_reduce ? 1 : 2);
  const std::int64_t size = collective.size().count;
  return std::clamp<std::int64_t>(std::min(size / least.count, ceil_div(size, cell.count)), 1,
                                  call.layout.channels);
}

std::uint32_t nvls_channels(const Call& call) {
  const NvlsCosts& nvls = call.settings.gpu.nvls;
  return call.layout.nodes() == 2 ? nvls.channels_on_two_nodes.value_or(nvls.channels)
                                  : nvls.channels;
}

struct Halving {
  double while_fewer_than = 0;  // chunks on a channel
  Bytes down_to;
};

/// Chunks shrink until a channel has enough of them to fill its pipeline.
Chunking shrunk(Chunking chunking, const Call& call, std::initializer_list<Halving> halvings) {
  const Bytes share = call.collective.size() / chunking.channels;
  Bytes& chunk = chunking.chunk;
  for (const auto& [while_fewer_than, down_to] : halvings) {
    while (chunk > down_to && share.count < while_fewer_than * chunk.count) chunk = chunk / 2;
  }
  return chunking;
}

}  // namespace

Chunking ring_chunks(Protocol protocol, const Call& call) {
  const std::int64_t parts = protocol == Protocol::ll ? call.collective.rank_count() : 1;
  const bool four_slots = protocol == Protocol::simple && !has_root(call.collective.op);
  return {channels_worth_using(protocol, call, parts),
          slot_payload[protocol] * (four_slots ? 4 : 1)};
}

Chunking tree_chunks(Protocol protocol, const Call& call) {
  const Chunking whole{channels_worth_using(protocol, call), slot_payload[protocol]};
  if (protocol != Protocol::ll128) return whole;
  const double gpus = call.layout.gpus_per_node;
  const double steps = (std::bit_width(call.layout.nodes()) + 0.1 * gpus) / gpus;
  return shrunk(whole, call, {{64 * steps, 128_KiB}, {16 * steps, 32_KiB}});
}

Chunking nvls_chunks(Protocol /*protocol*/, const Call& call) {
  const double heads = call.layout.heads();
  return shrunk({nvls_channels(call), 128_KiB}, call,
                {{64 * heads, 64_KiB}, {8 * heads, 32_KiB}, {2 * heads, 16_KiB}});
}

Chunking nvls_tree_chunks(Protocol /*protocol*/, const Call& call) {
  const double heads = call.layout.heads();
  return shrunk({nvls_channels(call), call.layout.nodes() >= 4 ? 64_KiB : 128_KiB}, call,
                {{4 * heads, 64_KiB}, {heads, 32_KiB}});
}

Chunking sharp_chunks(Protocol /*protocol*/, const Call& call) {
  const double heads = call.layout.heads();
  return shrunk({call.layout.channels, 512_KiB}, call,
                {{128 * heads, 128_KiB}, {16 * heads, 32_KiB}});
}

Chunking pat_chunks(Protocol protocol, const Call& call) {
  return {channels_worth_using(protocol, call), slot_payload[protocol]};
}

Slicing in_chunks(Range part, Bytes chunk, std::int64_t slices, const Collective& collective) {
  const std::int64_t length = std::max<std::int64_t>(part.size(), 1);
  const std::int64_t chunks =
      ceil_div(length, std::max<std::int64_t>(chunk.count / width_of(collective.type), 1));
  return {.elements = ceil_div(length, chunks * slices), .per_step = slices, .padded = true};
}

}  // namespace collsim
