#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/runtime/plans.hpp"
#include "sim/workloads/trial.hpp"

namespace collsim {

/// A workload's schedules, which do not change with its faults or its trial.
struct Schedules {
  Schedule only;  // of a collective or of flows
  std::vector<Restart> restarts;
  std::optional<Plans> plans;  // of jobs, instead
  Efficiency efficiency;
};

/// Schedules laid on their scenario's cluster, ready for any number of trials on any thread.
class Simulation {
 public:
  Simulation(const Scenario& scenario, std::shared_ptr<const Schedules> schedules);
  Simulation(const Scenario& scenario, Schedule schedule, std::vector<Restart> restarts = {});

  [[nodiscard]] const std::shared_ptr<const Schedules>& schedules() const { return schedules_; }
  [[nodiscard]] const ReducedTopology& topology() const { return topology_; }
  [[nodiscard]] const Schedule& schedule() const { return schedules_->only; }
  [[nodiscard]] const std::vector<Restart>& restarts() const { return schedules_->restarts; }
  /// Visits each schedule with which a trial starts, and how often an iteration runs it.
  void each_schedule(const std::function<void(const Schedule&, std::int64_t uses)>& visit) const;
  /// In a trial.
  [[nodiscard]] double messages() const;

  [[nodiscard]] std::shared_ptr<Network> network() const;
  /// For one thread. It remembers its routes.
  [[nodiscard]] std::function<std::optional<Trial>(const TrialOptions&)> runner() const;

 private:
  [[nodiscard]] Distinctions distinctions() const;

  const Scenario& scenario_;
  std::shared_ptr<const Schedules> schedules_;
  ReducedTopology topology_;
};

}  // namespace collsim
