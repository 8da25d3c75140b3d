#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "sim/libraries/algorithms/aggregation.hpp"
#include "sim/libraries/algorithms/islands.hpp"

namespace collsim {

/// One rail's tree: its heads under the switches that reduce, and the other ranks of each island
/// under its head. The heads are its first members.
Tree sharp_tree(ScheduleBuilder& builder, AggregationPlanner& planner,
                std::span<const Island> islands, std::uint32_t rail);

/// Why the switches cannot carry out a collective's reduction, if they cannot.
std::optional<std::string> beyond_the_switches(const SharpSpec& sharp,
                                               const Collective& collective);

/// Adds the switches' own rate and latency to the connections that they reduce.
void charge_for_switches(Schedule& schedule, const Cluster& cluster);

}  // namespace collsim
