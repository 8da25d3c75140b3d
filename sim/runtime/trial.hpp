#pragma once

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
  std::int64_t whole_calls = 0;
  std::int64_t message_calls = 0;
  std::uint32_t simulated_ranks = 0;  // fewer than the workers where some were folded
  bool in_lock_step = false;

  /// The largest estimated error of any job's time, as a share of it.
  [[nodiscard]] double relative_error() const;
};

/// When calls that ran whole, and had an error, are run again message by message.
struct Refinement {
  double cheap_messages = 4e6;       // up to this many, always
  double tolerance = 0.01;           // otherwise, if the time's estimated error is a larger share
  double most_messages = 4e7;        // and there are no more than this
  double solo_event_messages = 4e6;  // see SoloRuns
  /// Ranks go in lock step where they would otherwise take more operations, or events, than this.
  std::optional<double> lock_step_work;
};

struct TrialOptions {
  std::int64_t number = 0;
  bool exact = false;  // every message is an event
  Refinement refinement;
  Duration deadline = never;
  Meter meter;
  OpLog* log = nullptr;  // to fill, even if the deadline passes
};

/// Gives nothing if the trial outlasts the deadline. Throws Unfinished.
std::optional<Trial> run_trial(const Scenario& scenario, const Plans& plans, Network& network,
                               const TrialOptions& options);

}  // namespace collsim
