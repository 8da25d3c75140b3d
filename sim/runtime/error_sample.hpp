#pragma once

#include <vector>

#include "sim/runtime/rivalry.hpp"

namespace collsim {

/// Measures how far the `calls` model is from `messages` in one trial. It watches a few groups of
/// each communication, drawn by lot, and the groups that contest their links. Some of their calls,
/// with the calls that those met, then run again under both models from the same joins.
class ErrorSample {
 public:
  /// All must outlive it.
  ErrorSample(const TrialSetup& setup, CallRoutes& routes, const Rivalry& rivalry,
              const Folding& folding);

  /// As a call's last slot leaves.
  void note(const CollectiveCall& call, Duration end) {
    if (Watch* watch = watch_of_[call.plan]) note(*watch, call, end);
  }

  /// By job, then by label: the error of its calls, as a share of their time. The network is left
  /// at any time.
  std::vector<std::vector<double>> measure();

 private:
  struct SeenCall {
    std::int64_t series = 0;
    Joins joins;    // by slot
    Interval span;  // from its last join
  };

  struct Watch {
    std::vector<SeenCall> calls;
    Seconds time{};
    Seconds doubtful{};  // of that time, what the model only approximates
  };

  /// One of a plan's seen calls.
  using Pick = std::pair<PlanId, std::size_t>;

  [[nodiscard]] PlanId simulated(PlanId id) const;
  [[nodiscard]] bool fits(PlanId id) const;
  void watch(PlanId id);
  void note(Watch& watch, const CollectiveCall& call, Duration end);
  [[nodiscard]] std::vector<Pick> excerpt() const;
  [[nodiscard]] std::vector<Duration> rerun(std::span<const Pick> picks, Fidelity model);

  TrialSetup setup_;
  CallRoutes& routes_;
  const Rivalry& rivalry_;
  const Folding& folding_;
  std::map<PlanId, std::vector<PlanId>> neighbours_;  // by the plans that were drawn
  std::map<PlanId, Watch> watches_;
  std::vector<Watch*> watch_of_;  // by plan
};

}  // namespace collsim
