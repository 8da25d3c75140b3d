#pragma once

#include "configs/values/field.hpp"
#include "sim/libraries/nccl/settings.hpp"

namespace collsim {

// The syntax of NCCL_ALGO and NCCL_PROTO: "Ring,Tree", "^LL128", "Tree;allgather:Ring".

/// Whether it is more than one name.
bool is_selection(const Field& field);

Selection read_algorithms(const Field& field);
Selection read_protocols(const Field& field);

}  // namespace collsim
