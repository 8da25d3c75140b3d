#pragma once

#include "sim/libraries/msccl/algorithm.hpp"
#include "sim/schedule/builder.hpp"

namespace collsim {

/// Throws InvalidConfig unless the collective's algorithm is written for its op and its ranks.
void require_msccl_to_fit(const Collective& collective);

/// Adds a connection of one message for each chunk that the collective's algorithm sends.
/// Throws InvalidConfig if it does not fit, and Unfinished if it deadlocks.
void lower_msccl(ScheduleBuilder& builder, const Collective& collective);

}  // namespace collsim
