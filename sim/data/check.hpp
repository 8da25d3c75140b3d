#pragma once

#include <cstdint>

#include "sim/data/check_result.hpp"
#include "sim/data/tracer.hpp"
#include "sim/engine/meter.hpp"
#include "sim/schedule/collective.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// Proves a schedule right and runs it on real numbers, for all elements or for a sample.
CheckResult check_data(const Schedule& schedule, const Collective& collective,
                       const CheckOptions& options, std::uint64_t seed, Meter meter = {},
                       std::span<const ElementFlip> flips = {});

}  // namespace collsim
