#pragma once

#include "sim/studies/replay/job_graph.hpp"

namespace collsim {

/// Why each operation took the time that it did. A worker's compute for a micro-batch is
///
///   its kind's usual time × its stage's share × its worker's slowness × its sequences' length + a
///   pause
///
/// Each factor is a median, so that a few stragglers do not move it.
struct Decomposition {
  OpTimes ideal;  // each kind of compute at its mean, and transfers and gaps at their medians
  OpTimes clean;  // the same with compute at its usual time, which no straggler is part of

  // By operation.
  std::vector<double> stage;
  std::vector<double> sequence;
  std::vector<double> slowed;
  std::vector<double> pause;       // seconds
  std::vector<double> contention;  // seconds that the job's own traffic adds to a hop

  struct Slowness {
    double factor = 1;                 // the mean of `slowed`, in its steps
    std::vector<std::uint32_t> steps;  // none for all
  };
  std::vector<Slowness> slowness;  // by worker
};

Decomposition decompose(const JobGraph& graph);

}  // namespace collsim
