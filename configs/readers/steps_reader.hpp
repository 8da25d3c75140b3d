#pragma once

#include "configs/readers/part_names.hpp"
#include "configs/readers/reading.hpp"
#include "sim/steps/graph.hpp"

namespace collsim {

/// `steps:`, whose ranks are the GPUs that `names` knows.
StepGraph read_steps(const Field& field, PartNames& names, Reading& reading);

/// A job's `collective:` on all of those GPUs, with a step for each of its iterations.
StepGraph read_collective_as_steps(const Field& field, PartNames& names, Reading& reading);

}  // namespace collsim
