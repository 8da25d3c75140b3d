#include "sim/workloads/training/stage.hpp"

#include <algorithm>
#include <numeric>

namespace collsim {
namespace {

double all_of(const Weights& weights) { return weights.dense + weights.expert; }

std::vector<const Block*> blocks_in_slot(const Training& training, const Blocks& blocks, int slot) {
  const auto& shares = training.stage_layers;
  const int first = std::accumulate(shares.begin(), shares.begin() + slot, 0);
  const int dense = training.model.layers - training.model.expert_layers();
  std::vector<const Block*> held;
  if (slot == 0) held.push_back(&blocks.embedding);
  for (int layer = first; layer < first + shares[slot]; ++layer) {
    held.push_back(layer < dense ? &blocks.dense_layer : &blocks.expert_layer);
  }
  if (slot + 1 < std::ssize(shares)) return held;
  for (int module = 0; module < training.model.mtp_layers; ++module) {
    held.push_back(dense < training.model.layers ? &blocks.expert_layer : &blocks.dense_layer);
    held.push_back(&blocks.prediction);
  }
  held.push_back(&blocks.output);
  return held;
}

/// The most weights that are whole at one time where they are sharded. A pipeline keeps a chunk
/// whole for a round of micro-batches.
double largest_unit(const Training& training, const Stage& stage) {
  double largest = 0;
  for (const Chunk& chunk : stage.chunks) {
    double unit = 0;
    for (const Bucket& bucket : chunk) {
      unit = all_of(bucket.weights) + (training.parallelism.pipeline > 1 ? unit : 0);
      largest = std::max(largest, unit);
    }
  }
  return largest;
}

double peak_activation_bytes(const Stage& stage) {
  std::vector<double> kept;
  double recomputed = 0;
  for (const Chunk& chunk : stage.chunks) {
    kept.push_back(0);
    for (const Bucket& bucket : chunk) {
      for (const Block* block : bucket.blocks) {
        kept.back() += block->kept_bytes;
        recomputed = std::max(recomputed, block->recomputed_bytes);
      }
    }
  }
  double held = 0;
  double peak = 0;
  for (const Pass& pass : stage.passes) {
    if (pass.is_forward()) held += kept[pass.chunk];
    if (pass.ends_backward()) held -= kept[pass.chunk];
    peak = std::max(peak, held);
  }
  return peak + recomputed;
}

/// Capped, so that a sum of a few cannot overflow.
Bytes whole_bytes(double bytes) { return {static_cast<std::int64_t>(std::min(bytes, 1e18))}; }

}  // namespace

Stage stage_of(const Training& training, const Blocks& blocks, int number) {
  const Pipeline pipeline = training.pipeline();
  const double full = 1.0 * training.bucket_size.count / width_of(training.gradient_type);
  Stage stage{.number = number, .passes = pipeline.passes(number)};
  for (int index = 0; index < pipeline.chunks(); ++index) {
    Chunk& chunk = stage.chunks.emplace_back();
    for (const Block* block : blocks_in_slot(training, blocks, pipeline.slot(number, index))) {
      if (chunk.empty() || all_of(chunk.back().weights) >= full) chunk.emplace_back();
      chunk.back().blocks.push_back(block);
      chunk.back().weights += block->weights;
      stage.weights += block->weights;
    }
  }
  return stage;
}

double optimized_share(const Training& training, const Weights& weights) {
  if (training.sharding == Sharding::none) return all_of(weights);
  return weights.dense / training.shards() + weights.expert / training.expert_shards();
}

MemoryUse memory_of(const Training& training, const Stage& stage) {
  const double all = all_of(stage.weights);
  const double share = optimized_share(training, stage.weights);
  // Two stages of DualPipe hold the same weights, and share their optimizer.
  const double copies =
      training.pipeline().is_two_way() && training.sharding != Sharding::none ? 2 : 1;
  const auto held = [&](Sharding sharded_from, int whole_units) {
    if (training.sharding < sharded_from) return all;
    return std::min(all, share + whole_units * largest_unit(training, stage));
  };
  // Weights in 32 bits are their own master copy.
  const int optimizer_bytes = training.type == DataType::fp32 ? 8 : 12;
  return {.weights = whole_bytes(held(Sharding::fsdp, 2) * width_of(training.type)),
          .gradients = whole_bytes(held(Sharding::zero2, 1) * width_of(training.gradient_type)),
          .optimizer = whole_bytes(share * optimizer_bytes / copies),
          .activations = whole_bytes(peak_activation_bytes(stage))};
}

Seconds optimizer_time(const Training& training, const Weights& weights) {
  if (training.optimizer_time) return *training.optimizer_time;
  // Adam reads and writes its 12 bytes and writes the weight. A gradient is read for the norm and
  // for the update, and then cleared.
  const int bytes = 24 + width_of(training.type) + 3 * width_of(training.gradient_type);
  return (training.gpu.stream(bytes * optimized_share(training, weights)) +
          training.framework.step_overhead) *
         training.compute_factor;
}

}  // namespace collsim
