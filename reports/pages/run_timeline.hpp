#pragma once

#include <array>
#include <string>
#include <vector>

#include "reports/pages/cluster_fold.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

inline constexpr std::size_t timeline_slots = 2048;

/// Neighbouring ranks, a pipeline's stage, or flows.
struct TimelineRow {
  Stretch workers;
  std::string label;
  bool faulty = false;
  /// By `Doing` and then for backward passes, and by slot: the share of its members' time.
  std::array<std::array<double, timeline_slots>, 4> shares{};
};

/// A piece of the critical path.
struct TimelineStep {
  std::size_t row = 0;
  Interval span;
  Spent kind = Spent::wire;
};

/// A trial in a number of rows and slots that does not grow with it.
struct FoldedTimeline {
  std::vector<TimelineRow> rows;
  std::vector<TimelineStep> path;  // without its time in switches
  bool path_sampled = false;
};

/// The first few of the `faulty` GPUs, with their faulty neighbours, get rows of their own. The
/// result must have its log.
FoldedTimeline fold_timeline(const Scenario& scenario, const RunResult& result,
                             const std::vector<VertexId>& faulty);

}  // namespace collsim
