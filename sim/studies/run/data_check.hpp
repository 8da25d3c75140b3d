#pragma once

#include "sim/data/check_result.hpp"
#include "sim/runtime/plans.hpp"

namespace collsim {

/// Checks each collective, in the first group that has it.
CheckResult check_collectives(const Plans& plans, const CheckOptions& options, std::uint64_t seed,
                              Meter meter);

}  // namespace collsim
