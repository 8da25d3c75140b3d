#pragma once

#include "sim/runtime/trial.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// Fills in all that follows from the one trial that a result describes.
void describe_trial(const Simulation& simulation, Trial trial, RunResult& result);

/// Adaptive routing counts bytes only on the link that stands for its bundle.
std::vector<double> on_every_link(const ReducedTopology& topology, std::vector<double> carried);

}  // namespace collsim
