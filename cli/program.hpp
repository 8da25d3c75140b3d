#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace collsim {

/// All of `collsim`, given the words after its name. Returns the exit status.
int run_program(const std::vector<std::string>& words, const Console& console);

}  // namespace collsim
