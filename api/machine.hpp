#pragma once

#include "topologies/units.hpp"

namespace collsim {

/// Those that this process may run on, as under taskset or Slurm.
int usable_cores();

/// The machine's, or this process's limit if that is lower.
Bytes usable_memory();

}  // namespace collsim
