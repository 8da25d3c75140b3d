#include "sim/workloads/training/program_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr Bytes largest_transfer = 1024_GiB * 16;

struct GroupUse {
  std::size_t stream = 0;
  std::string_view label;
};

/// In the order of `ProcessGroup`. What is on stream 0 holds up the GPU.
constexpr std::array<GroupUse, process_groups> group_uses{{
    {0, "tensor"},
    {1, "tensor"},
    {0, "context"},
    {0, "expert"},
    {0, pipeline_label},
    {2, "data"},
    {2, "data"},
    {3, "data"},
    {3, "data"},
    {4, pipeline_label},
    {5, pipeline_label},
    {6, pipeline_label},
    {7, pipeline_label},
}};

const GroupUse& use_of(ProcessGroup group) {
  return group_uses.at(static_cast<std::size_t>(group));
}

}  // namespace

ProgramWriter::ProgramWriter(const Training& training, Program& graph)
    : training_{training}, graph_{graph} {
  for (const auto* label : {"forward", "backward", "optimizer"}) graph.label(label);
}

void ProgramWriter::write(const Stage& stage) {
  prefetch_after_.clear();
  for (const Pass& pass : stage.passes) write_pass(stage, pass);
  update_weights(stage);
  graph_.programs.push_back(std::exchange(program_, {}));
}

void ProgramWriter::write_pass(const Stage& stage, const Pass& pass) {
  const Pipeline pipeline = training_.pipeline();
  const int slot = pipeline.slot(stage.number, pass.chunk);
  const bool has_previous = slot > 0;
  const bool has_next = slot + 1 < pipeline.slots();
  // Each GPU of a tensor group sends its own share, which is gathered again if all need it whole.
  const double states = training_.tokens() * training_.model.hidden;
  const auto hop = [&](ProcessGroup group) {
    return Transfer{group, Operation::scatter, 2 * states / training_.parallelism.tensor};
  };

  if (pass.forward ? has_previous : has_next) {
    const ProcessGroup from = pass.forward ? ProcessGroup::from_previous : ProcessGroup::from_next;
    if (start(hop(from), {})) await(from);
    if (!training_.sequence_parallel && training_.parallelism.tensor > 1) {
      start({ProcessGroup::tensor, Operation::all_gather, states}, std::exchange(awaited_, {}));
    }
  }
  const Chunk& chunk = stage.chunks[pass.chunk];
  for (std::size_t index = 0; index < chunk.size(); ++index) {
    write_bucket(chunk[pass.forward ? index : chunk.size() - 1 - index], pass);
  }
  if (pass.forward ? has_next : has_previous) {
    start(hop(pass.forward ? ProcessGroup::to_next : ProcessGroup::to_previous), progress());
  }
}

void ProgramWriter::write_bucket(const Bucket& bucket, const Pass& pass) {
  gather_weights(bucket, pass);
  const std::uint32_t label = graph_.label(pass.forward ? "forward" : "backward");
  const std::size_t blocks = bucket.blocks.size();
  for (std::size_t index = 0; index < blocks; ++index) {
    const Block& block = *bucket.blocks[pass.forward ? index : blocks - 1 - index];
    for (const Action& action : pass.forward ? block.forward : block.backward) {
      perform(action, label);
    }
  }
  if (!pass.forward) reduce_gradients(bucket, pass);
}

// ZeRO gathers what the last step updated, beside the first forward pass. FSDP gathers for every
// round, one bucket ahead.
void ProgramWriter::gather_weights(const Bucket& bucket, const Pass& pass) {
  const bool fsdp = training_.sharding == Sharding::fsdp;
  const bool due = fsdp ? pass.opens_round : pass.forward && pass.micro_batch == 0;
  if (training_.sharding == Sharding::none || !due || training_.replicas() == 1) return;
  const Events after = fsdp ? std::exchange(prefetch_after_, progress()) : Events{};
  const bool dense =
      start({ProcessGroup::weights, Operation::all_gather, bucket.weights.dense}, after);
  if (start({ProcessGroup::expert_weights, Operation::all_gather, bucket.weights.expert}, after) ||
      dense) {
    await(ProcessGroup::weights);
  }
}

// Sharded gradients cannot pile up until the last micro-batch, so each round reduces its own.
void ProgramWriter::reduce_gradients(const Bucket& bucket, const Pass& pass) {
  const bool due = training_.sharding >= Sharding::zero2
                       ? pass.closes_round
                       : pass.micro_batch + 1 == training_.micro_batches();
  if (!due || training_.replicas() == 1) return;
  const Operation op =
      training_.sharding == Sharding::none ? Operation::all_reduce : Operation::reduce_scatter;
  start({ProcessGroup::gradients, op, bucket.weights.dense}, progress());
  start({ProcessGroup::expert_gradients, op, bucket.weights.expert}, progress());
}

void ProgramWriter::update_weights(const Stage& stage) {
  const std::size_t reductions = use_of(ProcessGroup::gradients).stream;
  if (reductions < program_.streams.size() && !program_.streams[reductions].empty()) {
    await(ProcessGroup::gradients);
  }
  const int stages = training_.parallelism.pipeline;
  const bool at_an_end = stage.number == 0 || stage.number + 1 == stages;
  if (training_.model.tied_embeddings && stages > 1 && at_an_end) {
    const double weights = weights_in({training_.model.output(training_.parallelism.tensor)});
    start({ProcessGroup::embedding, Operation::all_reduce, optimized_share(training_, {weights})},
          std::exchange(awaited_, {}));
  }
  // Adam reads and writes its 12 bytes and writes the weight. A gradient is read for the norm and
  // for the update, and then cleared.
  const int bytes = 24 + width_of(training_.type) + 3 * width_of(training_.gradient_type);
  compute(training_.gpu.stream(bytes * optimized_share(training_, stage.weights)),
          graph_.label("optimizer"));
}

void ProgramWriter::perform(const Action& action, std::uint32_t label) {
  if (!action.transfer) return compute(action.work, label);
  const ProcessGroup group = action.transfer->group;
  if (use_of(group).stream == 0) {
    start(*action.transfer, std::exchange(awaited_, {}));
    return;
  }
  start(*action.transfer, progress());
  compute(action.work, label);
  await(group);
}

void ProgramWriter::compute(Seconds work, std::uint32_t label) {
  std::vector<Op>& own = program_.streams.front();
  if (awaited_.empty() && !own.empty() && own.back().label == label &&
      own.back().event == no_event) {
    own.back().work = extended(own.back().work, on_clock(work));
  } else {
    own.push_back({.work = on_clock(work), .label = label, .after = std::exchange(awaited_, {})});
  }
}

bool ProgramWriter::start(const Transfer& transfer, Events after) {
  if (transfer.elements == 0 || size_of(transfer.group, training_) == 1) return false;
  const auto [stream, label] = use_of(transfer.group);
  program_.add(stream, {.communication = communication_for(transfer),
                        .membership = static_cast<std::uint32_t>(transfer.group),
                        .label = graph_.label(label),
                        .after = std::move(after)});
  return true;
}

void ProgramWriter::await(ProcessGroup group) {
  awaited_.push_back(program_.event(use_of(group).stream));
}

ProgramWriter::Events ProgramWriter::progress() {
  Events events = awaited_;
  if (!program_.streams.front().empty()) events.push_back(program_.event(0));
  return events;
}

std::uint32_t ProgramWriter::communication_for(const Transfer& transfer) {
  Transfer key = transfer;
  // Both ends of a hop must name the same collective, and overlap makes no other one.
  if (key.group == ProcessGroup::tensor_overlapped) key.group = ProcessGroup::tensor;
  key.group = std::min(key.group, ProcessGroup::to_next);
  const auto [known, is_new] = communications_.try_emplace(key, graph_.communications.size());
  if (!is_new) return known->second;

  const bool of_gradients = key.group == ProcessGroup::gradients ||
                            key.group == ProcessGroup::expert_gradients ||
                            key.group == ProcessGroup::embedding;
  Collective collective{.op = key.op,
                        .type = of_gradients ? training_.gradient_type : training_.type};
  if (key.elements * width_of(collective.type) > largest_transfer.count) {
    throw InvalidConfig{
        "",
        fmt::format("a collective of this step is past the limit of {}", to_text(largest_transfer)),
        "use a smaller micro_batch, or more parallelism"};
  }
  const int members = size_of(key.group, training_);
  collective.count = members * static_cast<std::int64_t>(std::ceil(key.elements / members));
  if (training_.names_algorithms) {
    const bool direct = has_root(key.op) || key.op == Operation::all_to_all;
    collective.algorithm = direct ? Algorithm::naive : Algorithm::ring;
  }
  graph_.communications.emplace_back(std::move(collective));
  return known->second;
}

}  // namespace collsim
