#pragma once

#include <ostream>

#include "collsim/commands.hpp"

namespace collsim {

class ProgressLine;

struct Console {
  std::ostream* out = nullptr;
  std::ostream* err = nullptr;
  Monitor* monitor = nullptr;
  ProgressLine* progress = nullptr;  // on a terminal
};

/// Everything after the program's name. Returns the exit status.
int run_program(const std::vector<std::string>& words, const Console& console);

}  // namespace collsim
