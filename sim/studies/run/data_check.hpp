#pragma once

#include "sim/data/check_result.hpp"
#include "sim/runtime/plans.hpp"
#include "sim/runtime/trial.hpp"

namespace collsim {

/// A schedule that gives only times is checked on this many of its ranks.
inline constexpr Rank checked_bundled_ranks = 256;

/// Checks each collective, in the first group that has it.
CheckResult check_collectives(const Simulation& simulation, const CheckOptions& options,
                              Meter meter);

}  // namespace collsim
