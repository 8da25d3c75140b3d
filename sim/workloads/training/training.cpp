#include "sim/workloads/training/training.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "sim/workloads/training/process_groups.hpp"
#include "sim/workloads/training/program_writer.hpp"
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
  require_divides(ways.tensor, "tensor parallelism", model.heads, "the heads",
                  "parallelism.tensor");
  require_divides(ways.context, "context parallelism", training.sequence_length, "sequence_length",
                  "parallelism.context");
  require_divides(std::int64_t{ways.data} * training.micro_batch,
                  "data parallelism times micro_batch", training.global_batch, "global_batch",
                  "global_batch");
  if (ways.expert == 1) return;
  if (model.expert_layers() == 0) {
    throw InvalidConfig{"parallelism.expert", "expert parallelism needs a model with experts",
                        "remove it, or give the model 'experts'"};
  }
  require_divides(ways.expert, "expert parallelism", ways.data, "data parallelism",
                  "parallelism.expert");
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
  const int layers = training.model.layers;
  const std::vector<int>& listed = training.stage_layers;
  if (slots > layers + 2) {
    throw InvalidConfig{
        training.interleave > 1 ? "interleave" : "parallelism.pipeline",
        fmt::format("{} layers cannot fill {} chunks of a pipeline", layers, slots),
        "pipeline times interleave is at most the layers, the embedding and the output"};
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
  const int sparse = training.model.expert_layers();
  const double in_pipeline =
      training.micro_batches() *
      (ops_of(blocks.embedding) + ops_of(blocks.output) + 4 * training.pipeline().slots() +
       sparse * ops_of(blocks.expert_layer) +
       (training.model.layers - sparse) * ops_of(blocks.dense_layer));
  const auto require_within = [](double ops, double limit, std::string_view where) {
    if (ops <= limit) return;
    throw InvalidConfig{
        "global_batch",
        fmt::format("this takes about {:.0f} million operations {}, past the limit of {:.0f} "
                    "million",
                    ops / 1e6, where, limit / 1e6),
        "use a smaller global_batch or a larger micro_batch"};
  };
  require_within(in_pipeline, most_written_ops, "in one pipeline");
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
          .gpu_memory = training.gpu.memory};
}

}  // namespace

Job training_job(Training training, std::vector<VertexId> gpus) {
  if (training.model.parameters() > most_parameters) {
    throw InvalidConfig{"model", "the model is past the limit of 10^15 parameters",
                        "check its sizes"};
  }
  check_parallelism(training, std::ssize(gpus));
  if (training.parallelism.pipeline == 1) training.interleave = 1;
  training.stage_layers = layers_by_slot(training);
  check_op_count(training);

  std::vector<Blocks> loads{blocks_of(training, false)};
  if (training.has_hot_experts()) loads.push_back(blocks_of(training, true));
  TrainingFacts facts = facts_before_memory(training);
  Program graph;
  ProgramWriter writer{training, graph};
  for (int number = 0; number < training.parallelism.pipeline; ++number) {
    for (const Blocks& blocks : loads) {
      const Stage stage = stage_of(training, blocks, number);
      writer.write(stage);
      const MemoryUse memory = memory_of(training, stage);
      if (memory.total() > facts.memory.total()) facts.memory = memory;
    }
  }
  facts.memory_per_gpu = facts.memory.total();
  add_process_groups(training, graph);
  gpus.resize(graph.workers.size());
  return {.program = std::make_shared<const Program>(std::move(graph)),
          .gpus = std::move(gpus),
          .training = std::make_shared<const TrainingFacts>(std::move(facts))};
}

}  // namespace collsim
