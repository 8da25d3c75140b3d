#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/readers/part_names.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

Collective read_collective(const Field& field, PartNames& names, ParseContext& context);

/// One that has no `ranks` key, on the given ones.
Collective read_collective_on(const Field& field, std::vector<VertexId> ranks,
                              ParseContext& context);

/// Of a workload on so many ranks.
std::int64_t read_iterations(const Field& field, std::int64_t ranks);

}  // namespace collsim
