#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/values/field.hpp"
#include "topologies/blueprint.hpp"

namespace collsim {

/// From `nodes`, `node`, `nodes_per_nvlink_domain` and `network`. What the user writes wins over
/// the node's preset, and that over the GPU's.
Blueprint read_blueprint(const Section& cluster, ParseContext& context);

/// The same from `node` and `nodes_per_nvlink_domain` alone.
Blueprint read_machines(const Section& cluster);

/// Warns of the keys for parts that the cluster, which has been built, does not have.
void warn_of_absent_parts(const Section& cluster, const Blueprint& blueprint,
                          ParseContext& context);

}  // namespace collsim
