#pragma once

#include "configs/document/document.hpp"
#include "sim/studies/plan/plan.hpp"
#include "topologies/bill.hpp"

namespace collsim {

/// A GPU draws no more than this.
inline constexpr std::string_view power_limit_key = "training.gpu.power_limit";

/// From `plan:`, which must be there.
Goal read_goal(const Document& document);

/// The shipped prices, under those of the file that `prices:` names, under those that it gives
/// itself.
Prices read_prices(const Document& document);

}  // namespace collsim
