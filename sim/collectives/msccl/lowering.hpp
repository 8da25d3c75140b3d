#pragma once

#include "sim/collectives/msccl/algorithm.hpp"
#include "sim/schedule/builder.hpp"

namespace collsim {

/// Throws a Refusal unless the collective's algorithm is written for its op and its ranks.
void require_msccl_to_fit(const Collective& collective);

/// Adds a stream of one message for each chunk that the collective's algorithm sends.
/// Throws a Refusal if it does not fit, and Unfinished if it deadlocks.
void lower_msccl(ScheduleBuilder& builder, const Collective& collective);

}  // namespace collsim
