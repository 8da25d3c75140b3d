#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/readers/part_names.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// `jobs:`, or one job's `steps:` or `training:` on the whole cluster. `so_far` has its cluster,
/// library and seed.
Workload read_jobs(const Field& field, const Scenario& so_far, PartNames& names,
                   ParseContext& context);

/// The workload of one item of a list, on these GPUs.
Job read_job(const Section& job, const Scenario& so_far, std::vector<VertexId> gpus,
             ParseContext& context);

}  // namespace collsim
