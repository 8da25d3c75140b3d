#pragma once

#include "sim/studies/diagnose/diagnosis.hpp"
#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// Finds the one fault that best turns the scenario's job into the recorded one. Its times are
/// those of a step. Throws InvalidConfig where the two have nothing in common.
Diagnosis diagnose_job(const Scenario& scenario, RecordedJob recorded, double tolerance,
                       const RunOptions& options);

}  // namespace collsim
