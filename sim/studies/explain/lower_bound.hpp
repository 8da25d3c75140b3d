#pragma once

#include "sim/runtime/folding.hpp"
#include "sim/runtime/plans.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

/// Holds for any algorithm, routing and library: it counts only the bytes that must enter or leave
/// each GPU, NVLink domain and leaf, and the latency between ranks. For a program it is the longest
/// chain of compute and calls, with each call at its own bound.
LowerBound lower_bound(const Cluster& cluster, const Plans& plans, const Folding& folding);

}  // namespace collsim
