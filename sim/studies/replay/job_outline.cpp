#include "sim/studies/replay/job_outline.hpp"

#include <algorithm>

namespace collsim {
namespace {

Seconds exposed_data_time(const JobGraph& graph, const OpTimes& clean) {
  const RecordedJob& job = graph.job();
  OpTimes without = clean;
  for (std::size_t op = 0; op < job.ops.size(); ++op) {
    if (job.kinds[job.ops[op].kind].scope == OpKind::Scope::replicas) without.own[op] = 0;
  }
  return graph.replay(clean).mean_step() - graph.replay(without).mean_step();
}

/// From sums over all passes to the time of one. `visits` are a worker's steps, by stage.
void average_chunks(JobOutline& outline, std::span<const double> visits) {
  const PassTimes* seen = nullptr;
  for (std::size_t slot = 0; slot < outline.chunks.size(); ++slot) {
    PassTimes& chunk = outline.chunks[slot];
    const double count = visits[slot % visits.size()] * outline.micro_batches;
    if (count > 0) seen = &(chunk = {chunk.forward / count, chunk.backward / count});
  }
  // A stage of which no worker was traced is taken to be like another.
  for (std::size_t slot = 0; slot < outline.chunks.size(); ++slot) {
    if (visits[slot % visits.size()] == 0) outline.chunks[slot] = *seen;
  }
}

}  // namespace

JobOutline outline_of(const JobGraph& graph, const Decomposition& parts) {
  using enum OpKind::Scope;
  const RecordedJob& job = graph.job();
  const WorkerGrid& grid = graph.grid();
  JobOutline outline{.stages = grid.stages,
                     .replicas = grid.replicas,
                     .exposed_data = exposed_data_time(graph, parts.clean)};
  const std::int64_t stages = grid.stages.count();
  const std::int64_t listed = grid.chunks.count();
  const bool has_chunks = listed > 0 && listed % stages == 0;
  const bool has_passes = std::ranges::any_of(job.kinds, &OpKind::is_pass);
  outline.chunks.resize(has_chunks ? listed : stages);
  std::vector<double> visits(stages);  // a worker's steps, by stage
  double forwards = 0;
  double hops = 0;
  Seconds* pass = nullptr;
  for (std::uint32_t number = 0; number < job.ops.size(); ++number) {
    const RecordedOp& op = job.ops[number];
    const OpKind& kind = job.kinds[op.kind];
    const std::int64_t stage = grid.stages.place_of(job.workers[op.worker].stage);
    if (number == 0 || op.worker != job.ops[number - 1].worker ||
        op.step != job.ops[number - 1].step)
      ++visits[stage];
    const Seconds time{parts.clean.own[number] * parts.stage[number] * parts.sequence[number]};
    PassTimes& chunk =
        outline.chunks[has_chunks && op.chunk >= 0 ? grid.chunks.place_of(op.chunk) : stage];
    if (kind.is_pass()) {
      forwards += kind.direction == OpKind::Direction::forward ? 1 : 0;
      *(pass = kind.direction == OpKind::Direction::forward ? &chunk.forward : &chunk.backward) +=
          time;
    } else if (job.computes(number) && !has_passes) {
      chunk = {chunk.forward + time / 3, chunk.backward + time * 2 / 3};
    } else if (job.computes(number)) {
      outline.optimizer += time;
    } else if (kind.scope == receive) {
      outline.hop += time;
      ++hops;
    } else if (pass != nullptr && (kind.scope == tensor || kind.scope == worker) &&
               kind.is_wait()) {
      *pass += time;
    }
  }
  const double all_visits = std::reduce(visits.begin(), visits.end());
  const double passes = has_passes
                            ? forwards / all_visits * stages / outline.chunks.size()
                            : hops / all_visits * stages / std::max<double>(2 * (stages - 1), 1);
  outline.micro_batches = std::max(std::llround(passes), 1LL);
  outline.optimizer /= all_visits;
  outline.hop /= std::max(hops, 1.0);
  average_chunks(outline, visits);
  return outline;
}

}  // namespace collsim
