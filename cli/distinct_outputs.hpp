#pragma once

#include "cli/command.hpp"

namespace collsim {

/// Refuses two of the command's outputs that name one file.
void check_outputs_differ(const Command& command, const Arguments& arguments);

}  // namespace collsim
