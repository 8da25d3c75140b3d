#pragma once

#include "sim/runtime/op_log.hpp"
#include "sim/runtime/trial.hpp"
#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// A simulated trial as a table of operations. A pass of training is a row for its compute, and
/// then one for all that it waited for under each kind of parallelism.
/// It has only the `ranks`, if any are given. Throws InvalidConfig for flows, for several jobs, and
/// past a limit of rows.
RecordedJob recording_of(const Simulation& simulation, const OpLog& log,
                         const std::set<std::int64_t>& ranks = {});

/// Throws the first two at once.
void require_recordable(const Workload& workload);

}  // namespace collsim
