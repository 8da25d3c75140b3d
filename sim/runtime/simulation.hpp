#pragma once

#include <functional>
#include <memory>

#include "sim/runtime/trial.hpp"

namespace collsim {

/// A workload's plans on their scenario's cluster, ready for any number of trials on any thread.
class Simulation {
 public:
  /// The scenario must outlive it. Its faults and routing may differ from those that were planned
  /// for.
  Simulation(const Scenario& scenario, std::shared_ptr<const Plans> plans);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Plans& plans() const { return *plans_; }
  [[nodiscard]] const std::shared_ptr<const Plans>& shared_plans() const { return plans_; }
  [[nodiscard]] const ReducedTopology& topology() const { return topology_; }

  [[nodiscard]] std::shared_ptr<Network> network() const;
  /// For one thread. It remembers its routes.
  [[nodiscard]] std::function<std::optional<Trial>(const TrialOptions&)> runner() const;

 private:
  const Scenario& scenario_;
  std::shared_ptr<const Plans> plans_;
  ReducedTopology topology_;
};

}  // namespace collsim
