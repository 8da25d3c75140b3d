#include "sim/studies/replay/worker_grid.hpp"

#include <algorithm>

namespace collsim {
namespace {

/// The passes of the model's first chunk receive nothing. A trace that is cut short may lack a few
/// receives of any stage.
bool heads_pipeline(const RecordedJob& job, std::int64_t stage) {
  constexpr double most_received = 0.95;
  double passes = 0;
  double receives = 0;
  for (const RecordedOp& op : job.ops) {
    const OpKind& kind = job.kinds[op.kind];
    if (job.workers[op.worker].stage != stage || kind.direction == OpKind::Direction::backward)
      continue;
    if (kind.is_pass()) ++passes;
    if (kind.scope == OpKind::Scope::receive) ++receives;
  }
  return receives < most_received * passes;
}

template <class Rows, class Column>
Numbering numbering_of(const Rows& rows, Column column, bool may_count_from_one) {
  const std::int64_t last = std::ranges::max(rows, {}, column).*column;
  const bool counts_from_one =
      may_count_from_one && last > 0 && std::ranges::count(rows, 0, column) == 0;
  return {counts_from_one ? 1 : 0, last};
}

}  // namespace

WorkerGrid grid_of(const RecordedJob& job) {
  const Numbering stages =
      numbering_of(job.workers, &RecordedWorker::stage, heads_pipeline(job, 1));
  return {stages, numbering_of(job.workers, &RecordedWorker::dp_rank, stages.first == 1),
          numbering_of(job.ops, &RecordedOp::chunk, stages.first == 1)};
}

}  // namespace collsim
