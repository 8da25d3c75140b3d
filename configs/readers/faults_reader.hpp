#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/readers/part_names.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// Warns of each fault that can have no effect on `workload`.
Faults read_faults(const Field& field, const Scenario& scenario, PartNames& names,
                   ParseContext& context);

}  // namespace collsim
