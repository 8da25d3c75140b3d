#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/readers/part_names.hpp"
#include "sim/runtime/program.hpp"

namespace collsim {

/// `steps:`, whose ranks are the GPUs that `names` knows.
Program read_steps(const Field& field, PartNames& names, ParseContext& context);

/// A job's `collective:` on all of those GPUs, with a step for each of its iterations.
Program read_collective_as_steps(const Field& field, PartNames& names, ParseContext& context);

}  // namespace collsim
