#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "sim/workloads/trial.hpp"

namespace collsim {

/// A schedule laid on its scenario's cluster, ready for any number of trials on any thread.
class Simulation {
 public:
  Simulation(const Scenario& scenario, Schedule schedule, std::vector<Restart> restarts = {})
      : scenario_{scenario},
        schedule_{std::move(schedule)},
        restarts_{std::move(restarts)},
        fabric_{*scenario.cluster, distinctions()} {}

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] const std::vector<Restart>& restarts() const { return restarts_; }

  [[nodiscard]] std::shared_ptr<Network> network() const {
    auto network = std::make_shared<Network>(fabric_, scenario_.faults.links, schedule_.efficiency);
    network->unshare(scenario_.unshared_links);
    return network;
  }

  /// A function from TrialOptions to an optional Trial, for one thread. It remembers its routes.
  [[nodiscard]] auto runner() const {
    return [this, network = network()](const TrialOptions& options) {
      return run_trial(scenario_, schedule_, restarts_, *network, options);
    };
  }

 private:
  [[nodiscard]] Distinctions distinctions() const {
    Distinctions all = distinctions_for(schedule_, scenario_.faults.links);
    for (const Restart& restart : restarts_) {
      const auto more = distinctions_for(restart.schedule, {}).vertices;
      all.vertices.insert(all.vertices.end(), more.begin(), more.end());
    }
    return all;
  }

  const Scenario& scenario_;
  Schedule schedule_;
  std::vector<Restart> restarts_;
  Fabric fabric_;
};

}  // namespace collsim
