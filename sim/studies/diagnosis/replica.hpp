#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "sim/studies/diagnosis/hunch.hpp"
#include "sim/studies/diagnosis/observation.hpp"
#include "sim/studies/diagnosis/profile.hpp"
#include "sim/studies/run.hpp"

namespace collsim {

/// Some faults, and how near they come to the observation.
struct Account {
  std::vector<Hunch> hunches;
  Profile residual;   // observed, less simulated
  double time = 0;    // simulated: the longest of any rank, in seconds an iteration
  double misfit = 0;  // seconds
};

/// Simulates what was observed, with any faults, and reads it as the observation was read.
class Replica {
 public:
  /// `scenario` has a collective, with its algorithm settled.
  Replica(Scenario scenario, const Observation& observation, RunOptions options);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const RunOptions& options() const { return options_; }
  [[nodiscard]] const Profile& observed() const { return observed_; }
  [[nodiscard]] std::int64_t runs() const { return runs_; }

  [[nodiscard]] Profile simulate(std::span<const Hunch> hunches, std::int64_t trial = 0) const;
  [[nodiscard]] Account account_of(std::vector<Hunch> hunches) const;
  /// Adds `hunch` to `base`, as severe as brings the longest time within `precision` of the
  /// observed, as a share of what `base` leaves unexplained. Its own severity is the first guess.
  [[nodiscard]] Account fit(const Account& base, Hunch hunch, double precision) const;

 private:
  Scenario scenario_;
  const Observation& observation_;
  RunOptions options_;
  Profile observed_;
  mutable std::atomic<std::int64_t> runs_ = 0;
};

}  // namespace collsim
