#pragma once

#include <vector>

#include "configs/readers/reading.hpp"
#include "configs/values/field.hpp"
#include "sim/steps/graph.hpp"
#include "sim/workloads/scenario.hpp"

namespace collsim {

/// One training step on the first of `gpus`. `so_far` has its cluster and library.
Job read_training(const Field& field, const Scenario& so_far, std::vector<VertexId> gpus,
                  Reading& reading);

}  // namespace collsim
