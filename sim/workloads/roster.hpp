#pragma once

#include <vector>

#include "sim/engine/stragglers.hpp"
#include "sim/workloads/trial.hpp"

namespace collsim {

/// Decides when each rank joins an iteration, and keeps the times.
class Roster {
 public:
  Roster(const Scenario& scenario, const Schedule& schedule, const Stragglers& stragglers)
      : scenario_{scenario}, schedule_{schedule}, stragglers_{stragglers} {}

  /// When the rank's first message may leave, or `never`. It must have finished the iteration
  /// before.
  Duration join(std::size_t iteration, Participant rank);
  void finish(std::size_t iteration, Participant rank, Duration time);
  /// Forgets the iterations that some rank has not finished, and returns the first of them.
  std::size_t abandon_unfinished();

  Trial into_trial(std::vector<double> carried) &&;

 private:
  const Scenario& scenario_;
  const Schedule& schedule_;
  const Stragglers& stragglers_;
  std::vector<std::vector<Interval>> timings_;
  std::vector<Participant> finished_;  // how many, by iteration
};

}  // namespace collsim
