#pragma once

#include "configs/readers/part_names.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// `steps: {table: ...}`, with a row for each operation of each rank. It runs on those of `gpus`,
/// which `names` numbers, that have a row.
Job read_table_job(const Field& field, const Scenario& so_far, std::span<const VertexId> gpus,
                   PartNames& names);

}  // namespace collsim
