#pragma once

#include "configs/readers/reading.hpp"
#include "configs/values/field.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// A drawn or a generated cluster. Throws BadInput, or a generator's Refusal.
Cluster read_cluster(const Field& field, Reading& reading);

}  // namespace collsim
