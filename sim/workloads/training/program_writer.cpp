#include "sim/workloads/training/program_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "topologies/distribution.hpp"
#include "topologies/hash.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr Bytes largest_transfer = 1024_GiB * 16;

struct GroupUse {
  std::size_t stream = 0;
  std::string_view label;
};

/// In the order of `ProcessGroup`. What is on stream 0 holds up the GPU.
constexpr auto group_uses = std::to_array<GroupUse>(
    {{0, "tensor"},        {1, "tensor"},       {1, "context"},       {1, "expert"},
     {0, "tensor"},        {8, "expert"},       {9, "expert"},        {2, "data"},
     {2, "data"},          {3, "data"},         {3, "data"},          {3, "data"},
     {3, "data"},          {0, pipeline_label}, {4, pipeline_label},  {5, pipeline_label},
     {6, pipeline_label},  {7, pipeline_label}, {10, pipeline_label}, {11, pipeline_label},
     {12, pipeline_label}, {13, pipeline_label}});
static_assert(group_uses.size() == process_groups);

bool has_replicas(const Training& training) {
  return std::max(training.replicas(), training.expert_replicas()) > 1;
}

/// Log-normal, with a mean of 1.
double drawn_length(const Training& training, int draw, int micro_batch) {
  if (training.sequence_spread == 0) return 1;
  constexpr std::chrono::seconds mean{1};
  const Distribution lengths{.shape = Distribution::Shape::log_normal,
                             .mean = mean,
                             .spread = on_clock(Seconds{training.sequence_spread})};
  return Seconds{lengths.quantile(unit_interval(hash_of(training.seed, draw, micro_batch)))}
      .count();
}

}  // namespace

ProgramWriter::ProgramWriter(const Training& training, Program& graph)
    : training_{training}, graph_{graph} {
  for (const auto* label : {"forward", "backward", "optimizer"}) graph.label(label);
}

std::vector<PassSpan> ProgramWriter::write(const Stage& stage, int draw) {
  prefetch_after_.clear();
  for (const Pass& pass : stage.passes) write_pass(stage, pass, draw);
  update_weights(stage);
  graph_.programs.push_back(std::exchange(program_, {}));
  return std::exchange(spans_, {});
}

double ProgramWriter::pace_of(const Stage& stage, const Pass& pass, int draw) const {
  const double pace = training_.compute_factor * drawn_length(training_, draw, pass.micro_batch);
  if (training_.stage_times.empty()) return pace;
  Seconds modelled{};
  for (const Bucket& bucket : stage.chunks[pass.chunk]) {
    for (const Block* block : bucket.blocks)
      modelled += work_in(pass.is_forward() ? block->forward : block->backward);
  }
  const PassTimes& measured =
      training_.stage_times[training_.pipeline().slot(stage.number, pass.chunk)];
  return pace * (pass.is_forward() ? measured.forward : measured.backward) /
         std::max(modelled, Seconds{1e-12});
}

void ProgramWriter::write_pass(const Stage& stage, const Pass& pass, int draw) {
  const Pipeline pipeline = training_.pipeline();
  const int slot = pipeline.slot(stage.number, pass.chunk);
  const bool forward = pass.is_forward();
  const bool has_previous = slot > 0 && pass.kind != Pass::Kind::weights;
  const bool has_next = slot + 1 < pipeline.slots() && pass.kind != Pass::Kind::weights;
  const std::size_t direction = pipeline.is_two_way() ? pass.chunk * hop_groups : 0;
  // Where a tensor group sends shares, they are gathered again if all need them whole.
  const double states = training_.tokens() * training_.model.hidden;
  const auto hop = [&](ProcessGroup group) {
    return Transfer{static_cast<ProcessGroup>(std::size_t(group) + direction), Operation::scatter,
                    2 * training_.sent_states()};
  };
  if (forward ? has_previous : has_next) {
    const Transfer from = hop(forward ? ProcessGroup::from_previous : ProcessGroup::from_next);
    if (start(from, {})) await(from.group);
    if (!training_.sequence_parallel && training_.sent_states() < states) {
      start({ProcessGroup::tensor, Operation::all_gather, states}, std::exchange(awaited_, {}));
    }
  }
  pace_ = pace_of(stage, pass, draw);
  const auto ops = [&] { return static_cast<std::uint32_t>(program_.streams.front().size()); };
  spans_.push_back({pass, slot, ops()});
  const Chunk& chunk = stage.chunks[pass.chunk];
  for (std::size_t index = 0; index < chunk.size(); ++index) {
    write_bucket(chunk[forward ? index : chunk.size() - 1 - index], pass);
  }
  spans_.back().end = ops();
  if (forward ? has_next : has_previous) {
    const Transfer to = hop(forward ? ProcessGroup::to_next : ProcessGroup::to_previous);
    if (start(to, progress()) && !training_.overlaps_pipeline) await(to.group);
  }
  if (training_.overlaps_data || !reduces_after(pass)) return;
  for (const Bucket& bucket : chunk) reduce_gradients(bucket, pass);
  await_gradients();
}

void ProgramWriter::write_bucket(const Bucket& bucket, const Pass& pass) {
  if (pass.kind != Pass::Kind::weights) gather_weights(bucket, pass);
  const bool forward = pass.is_forward();
  const std::uint32_t label = graph_.label(forward ? "forward" : "backward");
  const std::size_t blocks = bucket.blocks.size();
  for (std::size_t index = 0; index < blocks; ++index) {
    const Block& block = *bucket.blocks[forward ? index : blocks - 1 - index];
    if (pass.kind == Pass::Kind::weights) {
      compute(block.for_weights * pace_, label);
    } else {
      const bool is_split = pass.kind == Pass::Kind::inputs && block.for_weights > Seconds{};
      const double share = is_split ? 1 - block.for_weights / work_in(block.backward) : 1;
      perform(forward ? block.forward : block.backward, share * pace_, label);
    }
  }
  if (training_.overlaps_data && reduces_after(pass)) reduce_gradients(bucket, pass);
}

// ZeRO gathers what the last step updated, beside the first forward pass. FSDP gathers for every
// round, one bucket ahead.
void ProgramWriter::gather_weights(const Bucket& bucket, const Pass& pass) {
  const bool fsdp = training_.shards_weights();
  const bool due = fsdp ? pass.opens_round : pass.is_forward() && pass.opens_step;
  if (training_.sharding == Sharding::none || !due || !has_replicas(training_)) return;
  Events after = fsdp ? std::exchange(prefetch_after_, progress()) : Events{};
  if (!training_.overlaps_data) after = progress();
  const bool dense =
      start_beside({ProcessGroup::weights, Operation::all_gather, bucket.weights.dense}, after);
  if (start_beside({ProcessGroup::expert_weights, Operation::all_gather, bucket.weights.expert},
                   after) ||
      dense) {
    await(ProcessGroup::weights);
  }
}

// Sharded gradients cannot pile up until the last micro-batch, so each round reduces its own.
bool ProgramWriter::reduces_after(const Pass& pass) const {
  return pass.ends_backward() &&
         (training_.shards_gradients() ? pass.closes_round : pass.closes_step);
}

void ProgramWriter::reduce_gradients(const Bucket& bucket, const Pass& pass) {
  if (!has_replicas(training_)) return;
  const Operation op =
      training_.sharding == Sharding::none ? Operation::all_reduce : Operation::reduce_scatter;
  start_beside({ProcessGroup::gradients, op, bucket.weights.dense}, progress());
  start_beside({ProcessGroup::expert_gradients, op, bucket.weights.expert}, progress());
  if (!pass.closes_step) return;
  start_beside({ProcessGroup::shard_copies, Operation::all_reduce,
                bucket.weights.dense / training_.shards()},
               progress());
  start_beside({ProcessGroup::expert_shard_copies, Operation::all_reduce,
                bucket.weights.expert / training_.expert_shards()},
               progress());
}

void ProgramWriter::await_gradients() {
  const std::size_t reductions = stream_of(ProcessGroup::gradients);
  if (reductions < program_.streams.size() && !program_.streams[reductions].empty())
    await(ProcessGroup::gradients);
}

void ProgramWriter::update_weights(const Stage& stage) {
  await_gradients();
  const int stages = training_.parallelism.pipeline;
  const bool at_an_end = stage.number == 0 || stage.number + 1 == stages;
  Weights shared;
  if (training_.pipeline().is_two_way()) {
    shared = stage.weights;
  } else if (training_.model.tied_embeddings && stages > 1 && at_an_end) {
    shared.dense = weights_in({training_.model.output(training_.parallelism.tensor)});
  }
  if (const double elements = optimized_share(training_, shared); elements > 0)
    start({ProcessGroup::mirror, Operation::all_reduce, elements}, std::exchange(awaited_, {}));
  slowed_ = {};
  compute(optimizer_time(training_, stage.weights), graph_.label("optimizer"));
}

void ProgramWriter::perform(std::span<const Action> actions, double share, std::uint32_t label) {
  std::vector<ProcessGroup> detached;
  for (const auto& [work, transfers, is_detached] : actions) {
    std::vector<ProcessGroup> beside;
    for (const Transfer& transfer : transfers) {
      const bool blocks = stream_of(transfer.group) == 0;
      start(transfer, blocks ? std::exchange(awaited_, {}) : progress());
      if (!blocks) (is_detached ? detached : beside).push_back(transfer.group);
    }
    if (transfers.empty() || work > Seconds{}) compute(work * share, label);
    for (const ProcessGroup group : beside) await(group);
  }
  for (const ProcessGroup group : detached) await(group);
}

std::size_t ProgramWriter::stream_of(ProcessGroup group) const {
  constexpr std::size_t overlapped_experts = 9;
  if (group == ProcessGroup::context && !training_.ring_attention) return 0;
  if (group == ProcessGroup::expert) return training_.overlaps_experts ? overlapped_experts : 0;
  return group_uses.at(std::size_t(group)).stream;
}

bool ProgramWriter::start_beside(const Transfer& transfer, Events after) {
  if (training_.overlaps_data)
    slowed_ += estimated_time(transfer, training_) * training_.framework.overlap_slowdown;
  return start(transfer, std::move(after));
}

void ProgramWriter::compute(Seconds work, std::uint32_t label) {
  // Work that is shorter than the collective passes the rest of the loss on.
  const Seconds lost = std::min(slowed_, work * training_.framework.overlap_slowdown);
  slowed_ -= lost;
  work += lost;
  std::vector<Op>& own = program_.streams.front();
  const bool is_in_pass = !spans_.empty() && own.size() > spans_.back().begin;
  if (awaited_.empty() && is_in_pass && own.back().label == label && own.back().event == no_event) {
    own.back().work = extended(own.back().work, on_clock(work));
  } else {
    own.push_back({.work = on_clock(work), .label = label, .after = std::exchange(awaited_, {})});
  }
}

bool ProgramWriter::start(const Transfer& transfer, Events after) {
  if (transfer.elements == 0 || size_of(transfer.group, training_) == 1) return false;
  const std::string_view label = group_uses.at(std::size_t(transfer.group)).label;
  program_.add(stream_of(transfer.group), {.communication = communication_for(transfer),
                                           .membership = static_cast<std::uint32_t>(transfer.group),
                                           .label = graph_.label(label),
                                           .after = std::move(after)});
  return true;
}

void ProgramWriter::await(ProcessGroup group) {
  awaited_.push_back(program_.event(stream_of(group)));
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

  Collective collective{
      .op = key.op, .type = type_of(key, training_), .is_send = key.group == ProcessGroup::to_next};
  if (key.elements * width_of(collective.type) > largest_transfer.count) {
    throw InvalidConfig{
        "",
        fmt::format("a collective of this step is past the limit of {}", to_text(largest_transfer)),
        "use a smaller micro_batch, or more parallelism"};
  }
  const bool of_gradients =
      key.group == ProcessGroup::gradients || key.group == ProcessGroup::expert_gradients;
  if (of_gradients && training_.uses_fsdp2()) collective.reduction = Reduction::mean;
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
