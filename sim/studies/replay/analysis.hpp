#pragma once

#include <map>

#include "sim/engine/meter.hpp"
#include "sim/studies/replay/causes.hpp"
#include "sim/studies/replay/step_history.hpp"

namespace collsim {

/// What a recorded job loses, to whom and why. A part's slowdown is that of the ideal job with
/// only that part left as it was recorded.
struct JobAnalysis {
  JobGraph::Replay observed;
  JobGraph::Replay replayed;
  JobGraph::Replay ideal;
  std::map<std::int64_t, double> by_stage;
  std::map<std::int64_t, double> by_dp_rank;
  std::vector<double> by_kind;
  /// Replayed for the workers with the most excess. For the rest it is the lesser of their
  /// stage's and their replica's, as in the paper.
  std::vector<double> by_worker;
  Causes causes;
  StepHistory history;
  std::vector<std::string> warnings;

  [[nodiscard]] double slowdown() const {
    return ideal.mean_step() > Seconds{} ? replayed.mean_step() / ideal.mean_step() : 1;
  }
};

JobAnalysis analyse(const JobGraph& graph, const Decomposition& parts, int threads, Meter meter);

}  // namespace collsim
