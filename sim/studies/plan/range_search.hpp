#pragma once

#include <functional>

#include "sim/studies/plan/plan.hpp"

namespace collsim {

/// Gives a design for each of some points of a grid.
using DesignsOf = std::function<std::vector<Design>(std::span<const std::int64_t>)>;

/// Branch and bound over `ranges` of points. It runs enough of them for a plan to find the winner
/// and the runner-up of the whole grid, and in each range one that keeps the limits, if any does. A
/// point is left out only if its best case breaks a limit, or loses to the runner-up so far.
void search_ranges(const std::vector<std::vector<std::int64_t>>& ranges, const Goal& goal,
                   const DesignsOf& best_cases, const DesignsOf& run);

}  // namespace collsim
