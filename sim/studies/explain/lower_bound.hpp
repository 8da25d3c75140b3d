#pragma once

#include "sim/runtime/scenario.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

/// Holds for any algorithm, routing and library: it counts only the bytes that must enter or leave
/// each GPU, NVLink domain and leaf, and the latency between ranks.
LowerBound lower_bound(const Cluster& cluster, const Workload& workload);

}  // namespace collsim
