#pragma once

#include <span>

#include "sim/libraries/algorithms/islands.hpp"
#include "sim/schedule/channel.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// All-reduce, reduce-scatter or all-gather: directly inside each island, and by a ring along each
/// rail. A rail is a channel. The last two operations need a head for every rank.
void hierarchical(ScheduleBuilder& builder, Slicing slicing, const Collective& collective,
                  std::span<const Island> islands);

}  // namespace collsim
