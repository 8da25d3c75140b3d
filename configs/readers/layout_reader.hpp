#pragma once

#include "configs/values/field.hpp"
#include "sim/workloads/training/layout_search.hpp"

namespace collsim {

inline constexpr int most_ways = 1 << 20;

/// Reads the keys that may be `auto` into `training`, and says which are.
OpenChoices read_layout(const Section& section, std::int64_t gpus, Training& training);

}  // namespace collsim
