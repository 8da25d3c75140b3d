#pragma once

#include <string_view>

#include "configs/document/diagnostic.hpp"
#include "sim/libraries/msccl/algorithm.hpp"

namespace collsim {

/// Reads an algorithm and follows its chunks. Throws BadInput for a file that is not well formed,
/// names what does not exist, or is past a limit. One that is only wrong, or deadlocks, is read.
MscclAlgorithm parse_msccl(std::string_view text, const Location& file);

}  // namespace collsim
