#pragma once

#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// Numbers the steps from 0, with those that a restart repeats apart, and leaves out warm-ups and
/// steps that were cut short. The operations end up in order: by worker, step and start.
void put_steps_in_order(RecordedJob& job);

/// Where a pipeline's passes were recorded without its sends, each still waits for the pass of the
/// chunk before. Adds hops that say so, and keeps the order.
void add_implied_hops(RecordedJob& job, const WorkerGrid& grid);

}  // namespace collsim
