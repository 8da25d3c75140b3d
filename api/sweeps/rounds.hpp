#pragma once

#include <functional>

#include "api/sweeps/checked_grid.hpp"

namespace collsim {

/// Reads and runs some of a grid's points.
using RunPoints = std::function<SweepReport(std::span<const std::int64_t>)>;

/// Runs every point. Under a goal, a range that asks for it is bisected instead, and the report has
/// only the points that were tried.
SweepReport run_in_rounds(const Grid& grid, const std::optional<Goal>& goal, const RunPoints& run);

}  // namespace collsim
