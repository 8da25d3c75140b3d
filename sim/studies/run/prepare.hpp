#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/runtime/trial.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// What will run, and why.
struct Prepared {
  std::shared_ptr<const Simulation> simulation;
  std::vector<Candidate> raced;      // fastest first
  std::optional<Trial> first_trial;  // where choosing has run it already
};

/// Where the library has no tuner, `auto` is the algorithm whose first trial is fastest: that of
/// the scenario if it is one call, and otherwise that of the collective alone in its first group,
/// without faults. The scenario must outlive the result.
Prepared prepare(const Scenario& scenario, const RunOptions& options);

/// The model that `prepare` would choose, for a study to settle on one before it runs anything.
Fidelity fidelity_of(const Scenario& scenario, const RunOptions& options);

/// The same algorithms, planned anew for another scenario's outages.
std::shared_ptr<const Plans> replan(const Scenario& scenario, const Plans& model,
                                    const RunOptions& options);

}  // namespace collsim
