#include "sim/workloads/training/step_estimate.hpp"

#include <algorithm>

namespace collsim {
namespace {

Seconds time_with_collectives(std::span<const Action> actions, const Training& training) {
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

/// Sites that hold whole stages exchange activations. Otherwise a stage's gradients cross as well.
Seconds time_between_sites(const Training& training) {
  const int sites = training.fabric.sites;
  if (sites == 1) return {};
  const int stages = training.parallelism.pipeline;
  const bool splits_replicas = training.order.back() == Axis::data;
  double elements = 0;
  if (stages > 1 && !splits_replicas)
    elements = 1.0 * training.global_batch * training.sequence_length * training.model.hidden *
               training.interleave;
  if (stages % sites != 0 || splits_replicas) {
    const int rounds =
        training.shards_gradients() ? std::max(training.micro_batches() / stages, 1) : 1;
    elements += 2 * training.model.parameters() / (splits_replicas ? 1 : stages) * rounds;
  }
  return Seconds{elements * width_of(training.type) /
                 training.fabric.between_sites.bytes_per_second};
}

}  // namespace

Seconds StepEstimate::Load::time_of(Pass::Kind kind) const {
  return std::array{forward, backward, backward - for_weights, for_weights}.at(std::size_t(kind));
}

void StepEstimate::Load::add(const Load& more, double times) {
  forward += more.forward * times;
  backward += more.backward * times;
  for_weights += more.for_weights * times;
  work += more.work * times;
  weights += {more.weights.dense * times, more.weights.expert * times};
  kept_bytes += more.kept_bytes * times;
  loss_bytes += more.loss_bytes * times;
  layers += more.layers * times;
}

StepEstimate::Load StepEstimate::load_of(const Block& block) const {
  return {.forward = time_with_collectives(block.forward, training_),
          .backward = time_with_collectives(block.backward, training_),
          .for_weights = block.for_weights * training_.compute_factor,
          .work = (work_in(block.forward) + work_in(block.backward)) * training_.compute_factor,
          .weights = block.weights,
          .kept_bytes = block.kept_bytes,
          .loss_bytes = block.loss_bytes,
          .layers = 1};
}

StepEstimate::StepEstimate(const Training& training)
    : training_{training}, context_{context_of(training)} {
  const Blocks blocks = blocks_of(training, true);
  embedding_ = load_of(blocks.embedding);
  for (const Block& layer : blocks.layers) kinds_.push_back(load_of(layer));
  output_ = load_of(blocks.output);
  output_.add(load_of(blocks.prediction), training.model.mtp_layers);
  output_.add(kinds_[training.model.pattern.back()], training.model.mtp_layers);
}

void StepEstimate::lay_out() {
  const Pipeline pipeline = training_.pipeline();
  const Transformer& model = training_.model;
  slots_.clear();
  auto kind = model.pattern.begin();
  for (const int layers : training_.stage_layers.empty()
                              ? share_layers(model.layers(), pipeline.slots())
                              : training_.stage_layers) {
    Load& slot = slots_.emplace_back();
    for (int layer = 0; layer < layers; ++layer) slot.add(kinds_[*kind++]);
  }
  slots_.front().add(embedding_);
  slots_.back().add(output_);
  stages_.assign(pipeline.stages, {});
  for (std::size_t slot = 0; slot < slots_.size(); ++slot)
    stages_[slot % stages_.size()].add(slots_[slot]);
}

Seconds StepEstimate::hop() const {
  return estimated_time({ProcessGroup::to_next, Operation::scatter, 2 * training_.sent_states()},
                        training_);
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
  const double reductions = training_.shards_gradients() ? rounds : 1;
  const double gathers = training_.shards_weights() ? rounds : 1;
  const double all_gathers = training_.shards_weights() ? 2 * rounds : 1;
  if (!training_.overlaps_data) return gathering * all_gathers + reducing * reductions;
  // A bucket's collective hides behind the rest of its pass, or with chunks behind the round.
  const Seconds window = stage.time() * (pipeline.interleave > 1 ? pipeline.stages : 1);
  // It slows the compute beside it, which then hides more of it.
  const auto beyond = [&](Seconds time, Seconds hidden) {
    return std::max(time - hidden, time * training_.framework.overlap_slowdown);
  };
  const Seconds backward = reducing + (training_.shards_weights() ? gathering : Seconds{});
  return (gathering + reducing) / std::max(stage.layers, 1.0) +
         beyond(gathering, window / 3) * gathers + beyond(backward, window * 2 / 3) +
         beyond(backward, stage.time() * pipeline.stages * 2 / 3) * (reductions - 1);
}

// The first stage ends last.
Seconds StepEstimate::beside_the_pipeline() const {
  const Load& first = stages_.front();
  return exposed_data_time(first) + optimizer_time(training_, first.weights) +
         time_between_sites(training_);
}

Seconds StepEstimate::rough_time() const {
  const Pipeline pipeline = training_.pipeline();
  const Seconds slowest = std::ranges::max(stages_, {}, &Load::time).time();
  Load all;
  for (const Load& stage : stages_) all.add(stage);
  const Seconds sending = hop() * pipeline.interleave;
  const Seconds through = all.time() + sending * 2 * (pipeline.stages - 1);
  Seconds bubble = (through - slowest) / pipeline.interleave;
  if (pipeline.schedule != PipelineSchedule::one_f_one_b)
    bubble *= 1 - 2 * all.for_weights / all.time();
  if (pipeline.is_two_way()) bubble *= 0.75;
  // At most a round of micro-batches is on its way through the pipeline and back.
  const double rounds = std::max(pipeline.micro_batches / pipeline.stages, 1);
  return std::max(std::max(slowest, sending) * pipeline.micro_batches + bubble, through * rounds) +
         beside_the_pipeline();
}

Seconds StepEstimate::time() const {
  struct Progress {
    std::vector<Pass> passes;
    std::size_t next = 0;
    Seconds now{};
    Seconds link_free{};
  };
  const Pipeline pipeline = training_.pipeline();
  const Seconds sending = hop();
  std::vector<Progress> stages;
  stages.reserve(pipeline.stages);
  for (int stage = 0; stage < pipeline.stages; ++stage) stages.push_back({pipeline.passes(stage)});
  // When each micro-batch's input reaches each place on its way there and back.
  const int way = 2 * pipeline.slots();
  std::vector<std::pair<int, Seconds>> reached(pipeline.micro_batches);
  const auto take_pass = [&](int stage) {
    auto& [passes, next, now, link_free] = stages[stage];
    if (next == passes.size()) return false;
    const Pass& pass = passes[next];
    const int slot = pipeline.slot(stage, pass.chunk);
    auto& [place, arrival] = reached[pass.micro_batch];
    const bool travels = pass.kind != Pass::Kind::weights;
    if (travels && place != (pass.is_forward() ? slot : way - 1 - slot)) return false;
    now = std::max(now, travels ? arrival : now) + slots_[slot].time_of(pass.kind);
    ++next;
    if (!travels) return true;
    arrival = now;
    if (++place % pipeline.slots() != 0) arrival = link_free = std::max(link_free, now) + sending;
    if (!training_.overlaps_pipeline) now = arrival;
    return true;
  };
  for (bool moved = true; moved;) {
    moved = false;
    for (int stage = 0; stage < pipeline.stages; ++stage) {
      while (take_pass(stage)) moved = true;
    }
  }
  return std::ranges::max_element(stages, {}, &Progress::now)->now + beside_the_pipeline();
}

Seconds StepEstimate::time_without_bubble() const {
  Seconds all = embedding_.time() + output_.time();
  for (const std::size_t kind : training_.model.pattern) all += kinds_[kind].time();
  return all * training_.micro_batches() / training_.parallelism.pipeline;
}

// Some stage has at least the mean's work.
Seconds StepEstimate::least_time() const {
  if (!training_.stage_times.empty() || training_.sequence_spread > 0) return {};
  Load all;
  for (const Load& stage : stages_) all.add(stage);
  return all.work * training_.micro_batches() / stages_.size();
}

// The first stage has the most in flight, and the last the loss.
MemoryUse StepEstimate::least_memory() const {
  const auto of_stage = [&](const Load& stage, int in_flight) {
    return memory_of(training_, Holdings{.weights = stage.weights,
                                         .activation_bytes = in_flight * stage.kept_bytes,
                                         .loss_bytes = stage.loss_bytes,
                                         .context = context_});
  };
  const int most_in_flight = std::min(training_.micro_batches(), training_.parallelism.pipeline);
  return std::ranges::max({of_stage(stages_.front(), most_in_flight), of_stage(stages_.back(), 1)},
                          {}, &MemoryUse::needed);
}

}  // namespace collsim
