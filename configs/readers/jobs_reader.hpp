#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/readers/part_names.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// `jobs:`, or one job's `steps:` or `training:` on the whole cluster. `so_far` has its cluster,
/// library and seed.
Workload read_jobs(const Field& field, const Scenario& so_far, PartNames& names,
                   ParseContext& context);

}  // namespace collsim
