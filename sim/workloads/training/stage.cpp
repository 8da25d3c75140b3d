#include "sim/workloads/training/stage.hpp"

#include <numeric>

namespace collsim {
namespace {

std::vector<const Block*> blocks_in_slot(const Training& training, const Blocks& blocks, int slot) {
  const auto& shares = training.stage_layers;
  const int first = std::accumulate(shares.begin(), shares.begin() + slot, 0);
  const auto& pattern = training.model.pattern;
  std::vector<const Block*> held;
  if (slot == 0) held.push_back(&blocks.embedding);
  for (int layer = first; layer < first + shares[slot]; ++layer) {
    held.push_back(&blocks.layers[pattern[layer]]);
  }
  if (slot + 1 < std::ssize(shares)) return held;
  for (int module = 0; module < training.model.mtp_layers; ++module) {
    held.push_back(&blocks.layers[pattern.back()]);
    held.push_back(&blocks.prediction);
  }
  held.push_back(&blocks.output);
  return held;
}

}  // namespace

Stage stage_of(const Training& training, const Blocks& blocks, int number) {
  const Pipeline pipeline = training.pipeline();
  const double full = 1.0 * training.bucket_size.count / width_of(training.gradient_type);
  Stage stage{.number = number, .passes = pipeline.passes(number)};
  for (int index = 0; index < pipeline.chunks(); ++index) {
    Chunk& chunk = stage.chunks.emplace_back();
    for (const Block* block : blocks_in_slot(training, blocks, pipeline.slot(number, index))) {
      if (chunk.empty() || chunk.back().weights.all() >= full) chunk.emplace_back();
      chunk.back().blocks.push_back(block);
      chunk.back().weights += block->weights;
      stage.weights += block->weights;
    }
  }
  return stage;
}

double optimized_share(const Training& training, const Weights& weights) {
  if (training.sharding == Sharding::none) return weights.all();
  return weights.dense / training.shards() + weights.expert / training.expert_shards();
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
