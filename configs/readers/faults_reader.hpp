#pragma once

#include "configs/readers/part_names.hpp"
#include "configs/readers/reading.hpp"
#include "sim/workloads/scenario.hpp"

namespace collsim {

/// Warns of each fault that can have no effect on `workload`.
Faults read_faults(const Field& field, const Scenario& scenario, PartNames& names,
                   Reading& reading);

}  // namespace collsim
