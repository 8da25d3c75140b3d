#include "sim/workloads/training/step_estimate.hpp"

#include <algorithm>

#include "sim/workloads/training/stage.hpp"

namespace collsim {
namespace {

Seconds time_of(std::span<const Action> actions, const Training& training) {
  Seconds own{};
  Seconds detached{};
  for (const Action& action : actions) {
    Seconds longest{};
    for (const Transfer& transfer : action.transfers)
      longest = std::max(longest, estimated_time(transfer, training));
    (action.detached ? detached : own) += std::max(longest, action.work * training.compute_factor);
  }
  return std::max(own, detached);
}

}  // namespace

void StepEstimate::Load::add(const Load& more, double times) {
  time += more.time * times;
  for_weights += more.for_weights * times;
  weights += {more.weights.dense * times, more.weights.expert * times};
  kept_bytes += more.kept_bytes * times;
  layers += times;
}

StepEstimate::Load StepEstimate::load_of(const Block& block) const {
  return {time_of(block.forward, training_) + time_of(block.backward, training_), block.for_weights,
          block.weights, block.kept_bytes};
}

StepEstimate::StepEstimate(const Training& training) : training_{training} {
  const Blocks blocks = blocks_of(training, true);
  embedding_ = load_of(blocks.embedding);
  dense_ = load_of(blocks.dense_layer);
  sparse_ = load_of(blocks.expert_layer);
  output_ = load_of(blocks.output);
  output_.add(load_of(blocks.prediction), training.model.mtp_layers);
  output_.add(training.model.expert_layers() > 0 ? sparse_ : dense_, training.model.mtp_layers);
}

void StepEstimate::lay_out() {
  const Pipeline pipeline = training_.pipeline();
  const Transformer& model = training_.model;
  stages_.assign(pipeline.stages, {});
  int dense_left = model.layers - model.expert_layers();
  int slot = 0;
  for (const int layers : training_.stage_layers.empty()
                              ? share_layers(model.layers, pipeline.slots())
                              : training_.stage_layers) {
    Load& stage = stages_[slot++ % pipeline.stages];
    const int dense = std::min(layers, dense_left);
    dense_left -= dense;
    stage.add(dense_, dense);
    stage.add(sparse_, layers - dense);
  }
  stages_.front().add(embedding_, 1);
  stages_.back().add(output_, 1);
}

Seconds StepEstimate::exposed_data_time(const Load& stage) const {
  using enum ProcessGroup;
  const Pipeline pipeline = training_.pipeline();
  const auto of = [&](ProcessGroup dense, ProcessGroup sparse, Operation op) {
    const double buckets = std::max(stage.layers, 1.0);
    return (estimated_time({dense, op, stage.weights.dense / buckets}, training_) +
            estimated_time({sparse, op, stage.weights.expert / buckets}, training_)) *
           buckets;
  };
  const Sharding sharding = training_.sharding;
  const bool is_sharded = sharding != Sharding::none;
  const Seconds gathering =
      is_sharded ? of(weights, expert_weights, Operation::all_gather) : Seconds{};
  const Seconds reducing = of(gradients, expert_gradients,
                              is_sharded ? Operation::reduce_scatter : Operation::all_reduce);
  const double rounds = std::max(pipeline.micro_batches / pipeline.stages, 1);
  const double reductions = sharding >= Sharding::zero2 ? rounds : 1;
  const double gathers = sharding >= Sharding::fsdp ? rounds : 1;
  // A bucket's collective hides behind the rest of its pass, or with chunks behind the round.
  const Seconds window = stage.time * (pipeline.interleave > 1 ? pipeline.stages : 1);
  const auto beyond = [](Seconds time, Seconds hidden) {
    return std::max(time - hidden, Seconds{});
  };
  const Seconds backward = reducing + (sharding >= Sharding::fsdp ? gathering : Seconds{});
  return (gathering + reducing) / std::max(stage.layers, 1.0) +
         beyond(gathering, window / 3) * gathers + beyond(backward, window * 2 / 3) +
         beyond(backward, stage.time * pipeline.stages * 2 / 3) * (reductions - 1) +
         (gathering * (sharding >= Sharding::fsdp ? 2 * rounds : 1) + reducing * reductions) *
             training_.framework.overlap_slowdown;
}

Seconds StepEstimate::time() const {
  const Pipeline pipeline = training_.pipeline();
  const Load& slowest = *std::ranges::max_element(stages_, {}, &Load::time);
  Load all;
  for (const Load& stage : stages_) all.add(stage, 1);
  Seconds bubble = (all.time - slowest.time) / pipeline.interleave;
  if (pipeline.schedule != PipelineSchedule::one_f_one_b)
    bubble *= 1 - 2 * all.for_weights / all.time;
  if (pipeline.is_two_way()) bubble *= 0.75;
  const double states = training_.tokens() * training_.model.hidden / training_.parallelism.tensor;
  const Seconds hop =
      estimated_time({ProcessGroup::to_next, Operation::scatter, 2 * states}, training_);
  // Without chunks to turn to, the round trip to the last stage paces every micro-batch.
  const double hops =
      2.0 * (pipeline.stages - 1) *
      (pipeline.interleave > 1 ? 1 : std::max(1.0, 1.0 * pipeline.micro_batches / pipeline.stages));
  return std::max(slowest.time, hop * pipeline.interleave) * pipeline.micro_batches + bubble +
         hop * hops + exposed_data_time(slowest) + optimizer_time(training_, slowest.weights);
}

Bytes StepEstimate::least_memory() const {
  const Pipeline pipeline = training_.pipeline();
  double most = 0;
  for (int number = 0; number < pipeline.stages; ++number) {
    const Load& stage = stages_[number];
    const double all = stage.weights.dense + stage.weights.expert;
    const double share = optimized_share(training_, stage.weights);
    const double in_flight = std::min(pipeline.micro_batches, pipeline.stages - number);
    most = std::max(
        most, (training_.sharding >= Sharding::fsdp ? share : all) * width_of(training_.type) +
                  (training_.sharding >= Sharding::zero2 ? share : all) *
                      width_of(training_.gradient_type) +
                  share * (training_.type == DataType::fp32 ? 8 : 12) +
                  in_flight * stage.kept_bytes);
  }
  return {static_cast<std::int64_t>(std::min(most, 1e18))};
}

}  // namespace collsim
