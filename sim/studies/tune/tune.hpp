#pragma once

#include "sim/studies/fleet/fleet.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// Settles `auto` for each training job: simulates its contenders alone and without faults, and
/// keeps the fastest. Any other scenario stays as it is.
Scenario tuned(Scenario scenario, const RunOptions& options);

/// Settles `auto` for each kind of job at its best place, and runs the fleet.
FleetResult run_fleet(Fleet fleet, RunOptions options);

}  // namespace collsim
