// The sizes and thresholds are those of enqueue.cc in NCCL 2.30.
#include "sim/libraries/nccl/chunks.hpp"

#include <algorithm>
#include <bit>

namespace collsim {
namespace {

constexpr ByProtocol<Bytes> slot_payload{32_KiB, 576000_B, 512_KiB};
constexpr ByProtocol<Bytes> least_for_a_channel{4_KiB, 5_KiB, 32_KiB};
constexpr ByProtocol<Bytes> all_reduce_cell{4_KiB, 16_KiB, 16_KiB};

std::uint32_t channels_worth_using(Algorithm algorithm, Protocol protocol, const Call& call) {
  const Collective& collective = call.collective;
  const bool ring_ll = algorithm == Algorithm::ring && protocol == Protocol::ll;
  const Bytes least = least_for_a_channel[protocol] * (ring_ll ? collective.rank_count() : 1);
  const Bytes cell = all_reduce_cell[protocol] * (collective.op == Operation::all_reduce ? 1 : 2);
  const std::int64_t size = collective.size().count;
  return std::clamp<std::int64_t>(std::min(size / least.count, ceil_div(size, cell.count)), 1,
                                  call.layout.channels);
}

/// Chunks shrink until a channel has enough of them to fill its pipeline.
class Shrinking {
 public:
  Shrinking(Bytes channel_share, Bytes start) : share_{channel_share}, chunk_{start} {}

  Shrinking& halve(double while_fewer_than, Bytes down_to) {
    while (chunk_ > down_to && share_.count < while_fewer_than * chunk_.count) chunk_ = chunk_ / 2;
    return *this;
  }
  [[nodiscard]] Bytes chunk() const { return chunk_; }

 private:
  Bytes share_;
  Bytes chunk_;
};

Bytes default_chunk(Algorithm algorithm, Protocol protocol, Bytes share, const Call& call) {
  const double heads = call.layout.heads();
  const double gpus = call.layout.gpus_per_node;
  const auto from = [&](Bytes start) { return Shrinking{share, start}; };
  if (algorithm == Algorithm::nvls) {
    return from(128_KiB)
        .halve(64 * heads, 64_KiB)
        .halve(8 * heads, 32_KiB)
        .halve(2 * heads, 16_KiB)
        .chunk();
  }
  if (algorithm == Algorithm::nvls_tree) {
    const Bytes start = call.layout.nodes() >= 4 ? 64_KiB : 128_KiB;
    return from(start).halve(4 * heads, 64_KiB).halve(heads, 32_KiB).chunk();
  }
  if (algorithm == Algorithm::sharp) {
    return from(512_KiB).halve(128 * heads, 128_KiB).halve(16 * heads, 32_KiB).chunk();
  }
  if (algorithm == Algorithm::tree && protocol == Protocol::ll128) {
    const double steps = (std::bit_width(call.layout.nodes()) + 0.1 * gpus) / gpus;
    return from(slot_payload.ll128).halve(64 * steps, 128_KiB).halve(16 * steps, 32_KiB).chunk();
  }
  const bool four_slots =
      algorithm == Algorithm::ring && protocol == Protocol::simple && !has_root(call.collective.op);
  return slot_payload[protocol] * (four_slots ? 4 : 1);
}

}  // namespace

Chunking chunking_of(Algorithm algorithm, Protocol protocol, const Call& call) {
  std::uint32_t channels = call.layout.channels;
  if (algorithm == Algorithm::nvls || algorithm == Algorithm::nvls_tree) {
    const NvlsCosts& nvls = call.settings.gpu.nvls;
    channels = call.layout.nodes() == 2 ? nvls.channels_on_two_nodes.value_or(nvls.channels)
                                        : nvls.channels;
  } else if (algorithm != Algorithm::sharp) {
    channels = channels_worth_using(algorithm, protocol, call);
  }
  const Bytes share = call.collective.size() / channels;
  return {channels,
          call.collective.chunk_size.value_or(default_chunk(algorithm, protocol, share, call))};
}

Slicing in_chunks(Range part, Bytes chunk, std::int64_t slices, const Collective& collective) {
  const std::int64_t length = std::max<std::int64_t>(part.size(), 1);
  const std::int64_t chunks =
      ceil_div(length, std::max<std::int64_t>(chunk.count / width_of(collective.type), 1));
  return {.elements = ceil_div(length, chunks * slices), .per_step = slices, .padded = true};
}

}  // namespace collsim
