#pragma once

#include "sim/studies/replay/recorded_job.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// The operations that are one call on different workers.
struct MatchedCalls {
  static constexpr std::uint32_t none = ~0U;

  Jagged<std::uint32_t> members;       // by call
  std::vector<std::uint32_t> call_of;  // by operation; none where it computes
};

/// The k-th operation of a kind in a step meets the k-th of the others in its group. The job's
/// operations must be in the order of their starts, worker by worker.
MatchedCalls match_calls(const RecordedJob& job, const WorkerGrid& grid);

/// By worker: how far its clock is ahead. The members of a call end at about the same time.
std::vector<Seconds> clock_offsets(const RecordedJob& job, const MatchedCalls& calls);

}  // namespace collsim
