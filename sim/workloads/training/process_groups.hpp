#pragma once

#include "sim/workloads/training/training.hpp"

namespace collsim {

/// Adds the workers, each with a membership for every `ProcessGroup`, and their groups. A stage has
/// one program, followed by one for its busiest experts if the load is uneven.
void add_process_groups(const Training& training, Program& graph);

}  // namespace collsim
