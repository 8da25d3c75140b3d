#pragma once

#include "configs/document/document.hpp"
#include "sim/studies/plan/plan.hpp"

namespace collsim {

/// From `plan:`, which must be there.
Goal read_goal(const Document& document);

}  // namespace collsim
