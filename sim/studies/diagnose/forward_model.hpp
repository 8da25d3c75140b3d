#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "sim/studies/common/statistics.hpp"
#include "sim/studies/diagnose/hypothesis.hpp"
#include "sim/studies/run/run.hpp"
#include "topologies/units.hpp"

namespace collsim {

/// Seconds by rank, such as each one's mean time in the collective. Unseen ranks have none.
struct Profile {
  std::vector<std::optional<double>> by_rank;

  [[nodiscard]] std::vector<double> seen() const;
  [[nodiscard]] double highest() const;
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double median() const;
  /// The standard deviation, which an equal shift of all ranks leaves alone.
  [[nodiscard]] double scatter() const;

  friend Profile operator-(Profile a, const Profile& b);
};

double mean_of(const std::vector<double>& values);
double deviation_of(const std::vector<double>& values);

/// Some faults, and how near they come to the observation.
struct FaultFit {
  std::vector<FaultHypothesis> hypotheses;
  Profile residual;   // observed, less simulated
  double time = 0;    // simulated: the longest of any rank, in seconds an iteration
  double misfit = 0;  // seconds
};

/// Simulates what was observed, with any faults, and reads it as the observation was read.
class ForwardModel {
 public:
  /// `scenario` has a collective, with its algorithm settled.
  ForwardModel(Scenario scenario, const Observation& observation, RunOptions options);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const RunOptions& options() const { return options_; }
  [[nodiscard]] const Profile& observed() const { return observed_; }
  [[nodiscard]] std::int64_t runs() const { return runs_; }

  [[nodiscard]] Profile simulate(std::span<const FaultHypothesis> hypotheses,
                                 std::int64_t trial = 0) const;
  [[nodiscard]] FaultFit fit_of(std::vector<FaultHypothesis> hypotheses) const;
  /// Adds `hypothesis` to `base`, as severe as brings the longest time within `precision` of the
  /// observed, as a share of what `base` leaves unexplained. Its own severity is the first guess.
  [[nodiscard]] FaultFit fit(const FaultFit& base, FaultHypothesis hypothesis,
                             double precision) const;

 private:
  Scenario scenario_;
  const Observation& observation_;
  RunOptions options_;
  Profile observed_;
  mutable std::atomic<std::int64_t> runs_ = 0;
};

}  // namespace collsim
