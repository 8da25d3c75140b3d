#include "sim/workloads/training/blocks.hpp"

#include "sim/workloads/training/transformer_block.hpp"

namespace collsim {
namespace {

std::vector<Block> layers_of(const Training& training, PassScale stretch, double load) {
  std::vector<Block> layers;
  layers.reserve(training.model.kinds.size());
  for (const Layer& kind : training.model.kinds)
    layers.push_back(TransformerBlock{training, stretch}.layer(kind, load));
  return layers;
}

PassScale stretch_to_measured(Training training) {
  training.recompute = Recompute::none;
  training.framework.overlap_slowdown = 0;
  const std::vector<Block> layers = layers_of(training, {}, training.expert_capacity.value_or(1));
  PassTimes mean;
  for (const std::size_t kind : training.model.pattern) {
    mean.forward += work_in(layers[kind].forward) / training.model.layers();
    mean.backward += work_in(layers[kind].backward) / training.model.layers();
  }
  return {training.layer_times->forward / mean.forward,
          training.layer_times->backward / mean.backward};
}

}  // namespace

Seconds work_in(std::span<const Action> actions) {
  Seconds work{};
  for (const Action& action : actions) work += action.work;
  return work;
}

Blocks blocks_of(const Training& training, bool hot) {
  const double pace = training.gpu.slowest_of(training.parallelism.gpus());
  const PassScale ends{pace, pace};
  const PassScale layers = training.layer_times ? stretch_to_measured(training) : ends;
  Blocks blocks{.embedding = TransformerBlock{training, ends}.embedding(),
                .layers = layers_of(training, layers, training.expert_load(hot)),
                .output = TransformerBlock{training, ends}.output()};
  if (training.model.mtp_layers > 0)
    blocks.prediction = TransformerBlock{training, ends}.prediction();
  return blocks;
}

}  // namespace collsim
