#pragma once

#include <vector>

#include "sim/runtime/program.hpp"

namespace collsim {

/// By membership: a number that is equal only where a GPU is never in two of the calls at once.
/// Each stream is a lane, but one that the first starts and awaits between two of its own calls
/// joins the lane of the first.
std::vector<std::uint32_t> lanes_of(const RankProgram& program);

}  // namespace collsim
