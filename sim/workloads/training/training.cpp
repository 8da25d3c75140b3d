#include "sim/workloads/training/training.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/workloads/training/memory.hpp"
#include "sim/workloads/training/process_groups.hpp"
#include "sim/workloads/training/program_writer.hpp"
#include "sim/workloads/training/rank_placement.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr double most_parameters = 1e15;
constexpr double most_written_ops = 1e7;  // in the programs, which GPUs share
constexpr double most_run_ops = 4e8;      // by all GPUs

void require_divides(std::int64_t part, std::string_view part_name, std::int64_t whole,
                     std::string_view whole_name, const std::string& key) {
  if (whole % part == 0) return;
  throw InvalidConfig{
      key, fmt::format("{} ({}) must divide {} ({})", part_name, part, whole_name, whole),
      "change one of them"};
}

void check_parallelism(const Training& training, std::int64_t gpus) {
  const Parallelism& ways = training.parallelism;
  const Transformer& model = training.model;
  if (const double needed = 1.0 * ways.tensor * ways.context * ways.pipeline * ways.data;
      needed > gpus) {
    throw InvalidConfig{
        "parallelism",
        fmt::format("this parallelism needs {:.0f} GPUs, but there are {}", needed, gpus),
        "tensor, context, pipeline and data multiply to the number of GPUs"};
  }
  require_divides(ways.tensor, "tensor parallelism", model.common_heads(), "the heads",
                  "parallelism.tensor");
  require_divides(ways.context, "context parallelism", training.sequence_length, "sequence_length",
                  "parallelism.context");
  for (const Layer& layer : model.kinds) {
    if (layer.is_recurrent())
      require_divides(std::int64_t{ways.tensor} * ways.context, "tensor times context parallelism",
                      layer.heads, "the heads of a linear or mamba layer", "parallelism.context");
  }
  require_divides(std::int64_t{ways.data} * training.micro_batch,
                  "data parallelism times micro_batch", training.global_batch, "global_batch",
                  "global_batch");
  if (const Pipeline pipeline = training.pipeline(); pipeline.is_two_way()) {
    if (pipeline.stages % 2 == 1 || pipeline.interleave > 1 || pipeline.micro_batches % 2 == 1 ||
        pipeline.micro_batches < 2 * pipeline.stages) {
      throw InvalidConfig{
          "schedule",
          fmt::format(
              "dualpipe cannot run {} micro-batches through {} stages with an interleave of {}",
              pipeline.micro_batches, pipeline.stages, pipeline.interleave),
          "it takes even numbers of both, two micro-batches or more for each stage, and no "
          "interleave"};
    }
  }
  if (training.sharding == Sharding::hsdp && training.shard_size)
    require_divides(*training.shard_size, "shard_size", training.replicas(), "the replicas",
                    "shard_size");
  require_divides(std::int64_t{ways.expert} * ways.expert_tensor,
                  "expert times expert_tensor parallelism", ways.stage_gpus(),
                  "the GPUs of a stage", "parallelism.expert");
  if (ways.expert == 1) return;
  if (!model.has_experts()) {
    throw InvalidConfig{"parallelism.expert", "expert parallelism needs a model with experts",
                        "remove it, or give the model 'experts'"};
  }

  require_divides(ways.expert, "expert parallelism", model.experts, "the experts",
                  "parallelism.expert");
  if (training.expert_imbalance > ways.expert) {
    throw InvalidConfig{"expert_imbalance",
                        fmt::format("one GPU of {} cannot get {} times the mean", ways.expert,
                                    training.expert_imbalance),
                        "it is at most the expert parallelism"};
  }
}

std::vector<int> layers_by_slot(const Training& training) {
  const std::int64_t slots = std::int64_t{training.parallelism.pipeline} * training.interleave;
  const int layers = training.model.layers();
  const std::vector<int>& listed = training.stage_layers;
  if (slots > layers + 2) {
    throw InvalidConfig{
        training.interleave > 1 ? "interleave" : "parallelism.pipeline",
        fmt::format("{} layers cannot fill {} chunks of a pipeline", layers, slots),
        "pipeline times interleave is at most the layers, the embedding and the output"};
  }
  if (!training.stage_times.empty() && std::ssize(training.stage_times) != slots) {
    throw InvalidConfig{"stage_times", fmt::format("'stage_times' must have {} items", slots),
                        "give the times of each of pipeline times interleave chunks, in order"};
  }
  if (listed.empty()) return share_layers(layers, static_cast<int>(slots));
  if (std::ssize(listed) != slots || std::reduce(listed.begin(), listed.end()) != layers) {
    throw InvalidConfig{
        "stage_layers",
        fmt::format("'stage_layers' must be {} numbers that add up to {}", slots, layers),
        "list the layers of each of pipeline times interleave chunks, in order"};
  }
  return listed;
}

void check_op_count(const Training& training) {
  const Blocks blocks = blocks_of(training, true);
  // A block may also wait for its weights and reduce its gradients, and a chunk sends and receives.
  const auto ops_of = [](const Block& block) {
    return 4.0 + block.forward.size() + block.backward.size();
  };
  double in_pipeline =
      ops_of(blocks.embedding) + ops_of(blocks.output) + 4 * training.pipeline().slots();
  for (const std::size_t kind : training.model.pattern) in_pipeline += ops_of(blocks.layers[kind]);
  in_pipeline *= training.micro_batches();
  const auto require_within = [](double ops, double limit, std::string_view where) {
    if (ops <= limit) return;
    throw InvalidConfig{
        "global_batch",
        fmt::format("this takes about {:.0f} million operations {}, past the limit of {:.0f} "
                    "million",
                    ops / 1e6, where, limit / 1e6),
        "use a smaller global_batch or a larger micro_batch"};
  };
  require_within(in_pipeline * Variants{training}.draws, most_written_ops, "in one pipeline");
  require_within(in_pipeline * training.replicas() * training.parallelism.tensor, most_run_ops,
                 "on all GPUs");
}

TrainingFacts facts_before_memory(const Training& training) {
  const std::int64_t tokens = std::int64_t{training.global_batch} * training.sequence_length;
  return {.model = training.model.name,
          .parameters = static_cast<std::int64_t>(training.model.parameters()),
          .parallelism = training.parallelism,
          .micro_batches = training.micro_batches(),
          .tokens_per_step = tokens,
          .model_flops_per_step = tokens * training.model.flops_per_token(training.sequence_length),
          .peak_flops_per_s = training.gpu.peak_flops_per_s,
          .layout = training,
          .range = training.range,
          .range_at_a_site = training.range_at_a_site};
}

}  // namespace

std::int64_t Training::position_of(std::int64_t worker) const {
  const Parallelism& ways = parallelism;
  const std::array sizes{ways.tensor, ways.context, ways.data, ways.pipeline};
  std::array<std::int64_t, sizes.size()> digits{};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    digits.at(axis) = worker % sizes.at(axis);
    worker /= sizes.at(axis);
  }
  std::int64_t position = 0;
  std::int64_t stride = 1;
  for (const Axis axis : order) {
    position += stride * digits.at(std::size_t(axis));
    stride *= sizes.at(std::size_t(axis));
  }
  return position;
}

Training checked(Training training, std::int64_t gpus) {
  if (training.model.parameters() > most_parameters) {
    throw InvalidConfig{"model", "the model is past the limit of 10^15 parameters",
                        "check its sizes"};
  }
  if (training.parallelism.pipeline == 1) training.interleave = 1;
  check_parallelism(training, gpus);
  training.stage_layers = layers_by_slot(training);
  check_op_count(training);
  return training;
}

Job training_job(Training training, const Cluster& cluster, std::span<const VertexId> gpus) {
  training = checked(std::move(training), std::ssize(gpus));
  const DomainRuns runs{cluster, gpus};
  std::vector<VertexId> placed = runs.place(training);
  training.fabric.together = workers_together(cluster, placed);
  std::vector<Blocks> loads{blocks_of(training, false)};
  if (training.has_hot_experts()) loads.push_back(blocks_of(training, true));
  TrainingFacts facts = facts_before_memory(training);
  Program graph;
  ProgramWriter writer{training, graph};
  for (int number = 0; number < training.parallelism.pipeline; ++number) {
    for (const Blocks& blocks : loads) {
      const Stage stage = stage_of(training, blocks, number);
      for (int draw = 0; draw < Variants{training}.draws; ++draw)
        facts.passes.push_back(writer.write(stage, draw));
      const MemoryUse memory = memory_of(training, stage);
      if (memory.reserved() > facts.memory.reserved()) facts.memory = memory;
    }
  }
  add_process_groups(training, graph);
  facts.straddling = straddling_group(training, cluster, placed, runs.longest());
  return {.program = std::make_shared<const Program>(std::move(graph)),
          .gpus = std::move(placed),
          .training = std::make_shared<const TrainingFacts>(std::move(facts))};
}

}  // namespace collsim
