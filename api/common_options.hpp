#pragma once

#include "api/binding.hpp"
#include "api/command.hpp"
#include "api/experiment.hpp"
#include "api/reply.hpp"
#include "sim/studies/run/run.hpp"
#include "topologies/units.hpp"

namespace collsim {

/// Those that this process may run on, as under taskset or Slurm.
int usable_cores();

/// Each adds flags of `effort` to a command's own.
Bindings with_cluster_limits(Bindings own, Effort& effort);
Bindings with_effort(Bindings own, Effort& effort);

InputLimits read_limits(const Effort& effort);
RunOptions read_engine_options(const Effort& effort, const Reply& reply);
CheckMode read_check_mode(const Field& field);

}  // namespace collsim
