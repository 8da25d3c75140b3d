#pragma once

#include "configs/values/field.hpp"
#include "sim/workloads/training/layout_search.hpp"

namespace collsim {


/// Reads the keys that may be `auto` into `training`, and says which are.
OpenChoices read_layout(const Section& section, std::int64_t gpus, Training& training);

}  // namespace collsim
