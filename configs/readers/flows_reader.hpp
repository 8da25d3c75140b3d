#pragma once

#include <vector>

#include "configs/readers/part_names.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

std::vector<Flow> read_flows(const Field& field, PartNames& names);

}  // namespace collsim
