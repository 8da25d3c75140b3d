#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/readers/part_names.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

/// `steps: {chakra: PREFIX}`, on some of `gpus`, which `names` numbers.
Job read_replay(const Field& field, const Cluster& cluster, const std::vector<VertexId>& gpus,
                PartNames& names, ParseContext& context);

}  // namespace collsim
