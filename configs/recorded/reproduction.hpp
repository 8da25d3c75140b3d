#pragma once

#include "sim/studies/replay/causes.hpp"
#include "sim/studies/replay/job_outline.hpp"

namespace collsim {

/// A scenario for a recorded job, with its stragglers under `faults`. The caller settles the last
/// two figures, so that it takes as long as the job did.
std::string reproducing_scenario(const RecordedJob& job, const JobOutline& outline,
                                 std::span<const Cause> causes, Seconds optimizer,
                                 double compute_factor);

}  // namespace collsim
