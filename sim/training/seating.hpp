#pragma once

#include "sim/training/training.hpp"

namespace collsim {

/// Adds the workers, each with a seat for every `Circle`, and their groups. A stage has one
/// program, followed by one for its busiest experts if the load is uneven.
void seat_workers(const Training& training, StepGraph& graph);

}  // namespace collsim
