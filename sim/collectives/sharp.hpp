#pragma once

#include <cstdint>
#include <span>

#include "sim/collectives/aggregation.hpp"
#include "sim/collectives/islands.hpp"

namespace collsim {

/// One rail's tree: its heads under the switches that reduce, and the other ranks of each island
/// under its head. The heads are its first members.
Tree sharp_tree(ScheduleBuilder& builder, const AggregationPlanner& planner,
                std::span<const Island> islands, std::uint32_t rail);

}  // namespace collsim
