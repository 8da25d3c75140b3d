#pragma once

#include "api/sweeps/point_runner.hpp"
#include "configs/sweeps/grid.hpp"

namespace collsim {

/// The one model for all of a grid's points, so that they can be compared: `calls` if any point
/// would choose it.
Fidelity study_fidelity(const Grid& grid, PointRunner& runner);

}  // namespace collsim
