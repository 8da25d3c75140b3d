#pragma once

#include <cstdint>

#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// The numbers from `first` to `last`.
struct Numbering {
  std::int64_t first = 0;
  std::int64_t last = 0;

  [[nodiscard]] std::int64_t count() const { return last - first + 1; }
  /// From 0.
  [[nodiscard]] std::int64_t place_of(std::int64_t number) const { return number - first; }
};

/// How a recorded job numbers its parts, those that the trace lacks included.
struct WorkerGrid {
  Numbering stages;
  Numbering replicas;
  Numbering chunks;  // none where no row names one
};

/// Where the trace holds the job's first rank, or its stage 1 heads the pipeline, whatever has no 0
/// counts from 1. Otherwise 0 is taken to be missing.
WorkerGrid grid_of(const RecordedJob& job);

}  // namespace collsim
