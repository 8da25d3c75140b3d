#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/engine/message_log.hpp"
#include "sim/engine/meter.hpp"
#include "sim/engine/network.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// One draw of everything that is random in a scenario.
struct Trial {
  Duration time{};
  std::vector<std::vector<Interval>> timings;  // by iteration, then by rank of the schedule
  std::vector<double> carried;                 // bytes by link
  std::vector<JobTimes> jobs;
};

struct TrialOptions {
  std::int64_t number = 0;
  bool exact = false;
  Duration deadline = never;
  Meter meter;
  /// Turns the fast paths off. A record's `task` is its iteration, or for jobs its plan.
  OnMessage on_message;
  OnActivity on_activity;  // of jobs
};

/// A schedule that takes over when the one before has lost a switch. Ranks start their iteration
/// anew.
struct Restart {
  Duration at{};
  Schedule schedule;
};

/// Times the scenario's iterations of a schedule. Gives nothing if they outlast the deadline.
std::optional<Trial> run_trial(const Scenario& scenario, const Schedule& schedule,
                               std::span<const Restart> restarts, Network& network,
                               const TrialOptions& options);

}  // namespace collsim
