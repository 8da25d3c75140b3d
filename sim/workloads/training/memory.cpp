#include "sim/workloads/training/memory.hpp"

#include <algorithm>
#include <set>

namespace collsim {
namespace {

/// Guessed. An allocator that finds the GPU full frees its idle blocks, and tries again.
constexpr double returned_slack = 0.5;

/// A pipeline keeps a chunk whole for a round of micro-batches.
double largest_unit(const Training& training, const Stage& stage) {
  double largest = 0;
  for (const Chunk& chunk : stage.chunks) {
    double unit = 0;
    for (const Bucket& bucket : chunk) {
      unit = bucket.weights.all() + (training.parallelism.pipeline > 1 ? unit : 0);
      largest = std::max(largest, unit);
    }
  }
  return largest;
}

/// `kept` is by chunk, for one micro-batch.
double most_in_flight(const Stage& stage, const std::vector<double>& kept) {
  double held = 0;
  double peak = 0;
  for (const Pass& pass : stage.passes) {
    if (pass.is_forward()) held += kept[pass.chunk];
    if (pass.ends_backward()) held -= kept[pass.chunk];
    peak = std::max(peak, held);
  }
  return peak;
}

/// Capped, so that a sum of a few cannot overflow.
Bytes whole_bytes(double bytes) { return {static_cast<std::int64_t>(std::min(bytes, 1e18))}; }

}  // namespace

// Groups of the same GPUs share a communicator.
Bytes context_of(const Training& training) {
  std::set<std::pair<std::int64_t, int>> shapes;
  for (std::size_t group = 0; group <= std::size_t(ProcessGroup::to_next); ++group) {
    const auto [stride, size] = shape_of(static_cast<ProcessGroup>(group), training);
    if (size > 1) shapes.emplace(stride, size);
  }
  return training.gpu.context + training.gpu.communicator * std::ssize(shapes);
}

MemoryUse memory_of(const Training& training, const Holdings& holdings) {
  const double all = holdings.weights.all();
  const double share = optimized_share(training, holdings.weights);
  // FSDP2's shards of the weights are the master copy, and it keeps those of the gradients beside
  // the whole ones.
  const bool fsdp2 = training.uses_fsdp2();
  double weights = all;
  double gradients = all + (fsdp2 ? share : 0);
  if (training.shards_weights())
    weights = std::min(all, (fsdp2 ? 0 : share) + 2 * holdings.largest_unit);
  if (training.shards_gradients()) gradients = std::min(all, share + holdings.largest_unit);
  // Weights in 32 bits are their own master copy, and two stages of DualPipe share an optimizer.
  const int optimizer_bytes = training.type == DataType::fp32 && !fsdp2 ? 8 : 12;
  const double copies =
      training.pipeline().is_two_way() && training.sharding != Sharding::none ? 2 : 1;
  MemoryUse use{.weights = whole_bytes(weights * width_of(training.type)),
                .gradients = whole_bytes(gradients * width_of(training.gradient_type)),
                .optimizer = whole_bytes(share * optimizer_bytes / copies),
                .activations = whole_bytes(holdings.activation_bytes),
                .loss = whole_bytes(holdings.loss_bytes),
                .buffers = whole_bytes(holdings.buffer_bytes),
                .context = holdings.context,
                .capacity = training.gpu.memory};
  const double slack = (holdings.activation_bytes + holdings.loss_bytes + holdings.buffer_bytes) *
                       training.framework.fragmentation;
  const double room = use.capacity.count - use.needed().count;
  use.slack = whole_bytes(std::clamp(room, (1 - returned_slack) * slack, slack));
  return use;
}

MemoryUse memory_of(const Training& training, const Stage& stage) {
  Holdings holdings{.weights = stage.weights,
                    .largest_unit = largest_unit(training, stage),
                    .context = context_of(training)};
  std::vector<double> kept;
  double recomputed = 0;
  for (const Chunk& chunk : stage.chunks) {
    kept.push_back(0);
    for (const Bucket& bucket : chunk) {
      for (const Block* block : bucket.blocks) {
        kept.back() += block->kept_bytes;
        recomputed = std::max(recomputed, block->recomputed_bytes);
        holdings.loss_bytes += block->loss_bytes;
        holdings.buffer_bytes = std::max(holdings.buffer_bytes, block->buffer_bytes);
      }
    }
  }
  holdings.activation_bytes = most_in_flight(stage, kept) + recomputed;
  return memory_of(training, holdings);
}

}  // namespace collsim
