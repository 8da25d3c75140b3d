#pragma once

#include "sim/studies/run/run.hpp"

namespace collsim {

/// Settles `auto` for each training job: simulates its contenders alone and without faults, and
/// keeps the fastest. Any other scenario stays as it is.
Scenario tuned(Scenario scenario, const RunOptions& options);

}  // namespace collsim
