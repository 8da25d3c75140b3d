#pragma once

#include "sim/libraries/nccl/layout.hpp"

namespace collsim {

/// The time that NCCL's tuner expects of an algorithm. It chooses one, and never times one.
using Estimate = Seconds(Protocol protocol, const Call& call);
Estimate ring_estimate, tree_estimate, nvls_estimate, nvls_tree_estimate, sharp_estimate,
    pat_estimate;

}  // namespace collsim
