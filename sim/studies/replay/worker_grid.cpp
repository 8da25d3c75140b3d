#include "sim/studies/replay/worker_grid.hpp"

#include <algorithm>

namespace collsim {
namespace {

/// Counting from 0, at least three ranks would come before stage 1 of replica 1.
bool is_first_rank(const RecordedWorker& worker) {
  return worker.rank == 0 || (worker.rank == 1 && worker.stage == 1 && worker.dp_rank == 1);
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
  const bool has_first_rank = std::ranges::any_of(job.workers, is_first_rank);
  return {numbering_of(job.workers, &RecordedWorker::stage, has_first_rank),
          numbering_of(job.workers, &RecordedWorker::dp_rank, has_first_rank),
          numbering_of(job.ops, &RecordedOp::chunk, has_first_rank)};
}

}  // namespace collsim
