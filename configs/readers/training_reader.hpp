#pragma once

#include <vector>

#include "configs/readers/parse_context.hpp"
#include "configs/values/field.hpp"
#include "sim/runtime/program.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// One training step on the first of `gpus`. `so_far` has its cluster and library.
Job read_training(const Field& field, const Scenario& so_far, std::vector<VertexId> gpus,
                  ParseContext& context);

}  // namespace collsim
