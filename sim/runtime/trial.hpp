#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sim/engine/network.hpp"
#include "sim/runtime/op_log.hpp"

namespace collsim {

/// One draw of everything that is random in a scenario.
struct Trial {
  Duration time{};
  std::vector<std::vector<Interval>> timings;  // by iteration, then by worker
  std::vector<double> carried;                 // bytes by link
  std::vector<JobTimes> jobs;
  std::vector<std::vector<CallTimes>> calls;  // by job, then by communication
  std::uint32_t simulated_ranks = 0;          // fewer than the workers where some were folded
  PauseLog pauses;

  /// The largest estimated error of any job's time, as a share of it.
  [[nodiscard]] double relative_error() const;
};

struct TrialOptions {
  std::int64_t number = 0;
  bool exact = false;  // the model takes no short cuts
  bool measures_error = false;
  Duration deadline = never;
  Meter meter;
  OpLog* log = nullptr;  // to fill, even if the deadline passes
};

/// Gives nothing if the trial outlasts the deadline. Throws Unfinished.
std::optional<Trial> run_trial(const Scenario& scenario, const Plans& plans, Network& network,
                               const TrialOptions& options);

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
