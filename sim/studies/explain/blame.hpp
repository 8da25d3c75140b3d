#pragma once

#include <cstdint>
#include <vector>

#include "sim/runtime/trial.hpp"
#include "sim/studies/common/statistics.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

struct Contention {
  /// Links that carry more than one pair of participants. The channels of one pair do not count.
  std::vector<LinkId> shared;
  /// Those with several senders and several receivers, since a rank's own port is not to blame for
  /// its many peers. In groups that are equally busy, the busiest first.
  std::vector<std::vector<LinkId>> contended;
};

/// The trial to be explained.
struct ObservedTrial {
  std::int64_t trial = 0;
  Duration time{};
  Duration error{};  // estimated
  Contention contention;
  PauseLog pauses;
};

/// Reruns the trial without each suspect in turn, under the same draws.
BlameList assign_blame(const Scenario& scenario, const ObservedTrial& observed,
                       const Stopwatch& stopwatch, int threads, Meter meter);

/// On the routes with which a trial starts.
Contention find_contention(const Simulation& simulation, const Draws& draws);

}  // namespace collsim
