#pragma once

#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// The same schedule without sharing, so that the recurrence can time it. Connection c keeps to
///
///   rate(c) = min(top rate of c, min over its links l of capacity(l) bytes(c) / crowd(l, c))
///
/// where crowd(l, c) is what all connections put on l during the rounds in which c sends. Those
/// that share a link so end together, and keep it full until then.
RoutedSchedule with_fixed_shares(RoutedSchedule routed);

}  // namespace collsim
