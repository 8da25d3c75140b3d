#pragma once

#include <memory>
#include <utility>

#include "sim/workloads/trial.hpp"

namespace collsim {

/// A schedule laid on its scenario's cluster, ready for any number of trials on any thread.
class Simulation {
 public:
  Simulation(const Scenario& scenario, Schedule schedule)
      : scenario_{scenario},
        schedule_{std::move(schedule)},
        fabric_{*scenario.cluster, distinctions_for(schedule_, scenario.faults.links)} {}

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }

  /// A function from TrialOptions to an optional Trial, for one thread. It remembers its routes.
  [[nodiscard]] auto runner() const {
    return [this, network = std::make_shared<Network>(fabric_, scenario_.faults.links,
                                                      schedule_.efficiency)](
               const TrialOptions& options) {
      return run_trial(scenario_, schedule_, *network, options);
    };
  }

 private:
  const Scenario& scenario_;
  Schedule schedule_;
  Fabric fabric_;
};

}  // namespace collsim
