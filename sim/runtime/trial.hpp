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
  std::uint32_t simulated_ranks = 0;          // fewer than the workers where some were folded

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

}  // namespace collsim
