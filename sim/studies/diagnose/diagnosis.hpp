#pragma once

#include <cstdint>
#include <vector>

#include "sim/studies/diagnose/hypothesis.hpp"
#include "sim/studies/replay/recorded_job.hpp"
#include "sim/studies/replay/step_history.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

struct Suspect {
  FaultHypothesis hypothesis;
  Seconds cost{};  // saved over all iterations, were it healthy
  /// The observation cannot tell the suspects of a group apart. Each group is one fault.
  int group = 0;
};

/// Times are the longest that any rank spent in the collective, over all iterations.
struct Diagnosis {
  enum class Verdict : std::uint8_t {
    healthy,
    faster,  // than the scenario allows
    explained,
    partly_explained,
    unexplained,
  };

  Verdict verdict = Verdict::healthy;
  std::vector<Suspect> suspects;        // likeliest first
  bool is_open = false;                 // parts that were not tried may fit as well
  std::vector<FaultHypothesis> faults;  // the first of each group
  /// The scenario's, with the algorithm and the iterations that were simulated.
  Collective collective;

  std::int64_t ranks_seen = 0;
  std::int64_t iterations_seen = 0;
  std::int64_t simulations = 0;
  Seconds observed{};
  Seconds healthy{};
  Seconds reproduced{};
  Seconds rank_error{};  // root mean square, of the reproduction

  /// Of the reproduction, as a share of the observed time.
  [[nodiscard]] double residual() const {
    return observed > Seconds{} ? reproduced / observed - 1 : 0;
  }
};

/// Finds faults that turn the scenario's collective into what was observed. Nobody is accused of
/// less than `tolerance` of the healthy time, nor of what the scenario's own randomness does.
Diagnosis diagnose(const Scenario& scenario, const Observation& observation, double tolerance,
                   const RunOptions& options);

/// Finds the one fault that best turns the scenario's job into the recorded one. Its times are
/// those of a step. Throws InvalidConfig where the two have nothing in common.
Diagnosis diagnose_job(const Scenario& scenario, RecordedJob recorded, double tolerance,
                       const RunOptions& options);

/// A log alone says whether and when the job was slow, and names no part.
Diagnosis diagnose_steps(const Scenario& scenario, const StepHistory& log, double tolerance,
                         const RunOptions& options);

}  // namespace collsim
