#pragma once

#include <functional>
#include <map>

#include "sim/runtime/scenario.hpp"
#include "sim/studies/fleet/floor_plan.hpp"

namespace collsim {

struct TimedJobs {
  std::vector<Seconds> times;  // by job
  double uplink_load = 0;      // the busiest link between switches, over its bandwidth
};

/// Runs a scenario once. Throws Unfinished where a job is cut off.
using JobsTimer = std::function<TimedJobs(const Scenario&)>;

/// A stretch that stands for no progress at all.
inline constexpr double standstill = 1e12;

/// How much longer the runtime finds one job's step in other states of the fabric. Each is timed
/// once.
class Pace {
 public:
  /// `known` may be the mean of several trials.
  Pace(Scenario scenario, std::size_t job, const JobsTimer& timer,
       std::optional<TimedJobs> known = {});

  [[nodiscard]] Seconds time() const { return known_.times[job_]; }
  [[nodiscard]] double uplink_load() const { return known_.uplink_load; }

  /// With this share left of every link between switches.
  double with_uplinks(double share);
  /// Any other parts of that kind, as many, are taken to do the same.
  double without(std::span<const FabricPart* const> parts, const FloorPlan& plan);
  double with(const Faults& more);

 private:
  double stretch_in(const Scenario& changed);

  Scenario scenario_;
  std::size_t job_;
  const JobsTimer& timer_;
  std::optional<Seconds> one_trial_;
  TimedJobs known_;
  std::map<long, double> by_uplinks_;
  std::map<std::pair<FabricPart::Kind, std::size_t>, double> by_damage_;
};

}  // namespace collsim
