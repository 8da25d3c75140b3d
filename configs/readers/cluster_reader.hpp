#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/values/field.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// An explicit or a generated cluster. Throws BadInput, or a generator's InvalidConfig.
Cluster read_cluster(const Field& field, ParseContext& context);

}  // namespace collsim
