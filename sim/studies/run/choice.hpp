#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/runtime/simulation.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// What will run, and why.
struct Choice {
  std::unique_ptr<Simulation> simulation;
  std::optional<Algorithm> algorithm;
  std::optional<Protocol> protocol;
  int channels = 0;
  std::vector<Candidate> candidates;
  std::optional<Trial> first_trial;  // where choosing has run it already
};

/// Under `library: ideal`, `auto` is the algorithm whose first trial is fastest. Under `nccl` it
/// is the choice of its tuner.
Choice choose_schedule(const Scenario& scenario, const RunOptions& options);

}  // namespace collsim
