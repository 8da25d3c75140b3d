#pragma once

#include <string>
#include <variant>
#include <vector>

#include "api/command.hpp"

namespace collsim {

struct Invocation {
  const Command* command = nullptr;
  Arguments arguments;
};

/// A command to run, or else the help or version to print. Throws InvalidScenario.
std::variant<Invocation, std::string> parse_command_line(const std::vector<std::string>& words);

}  // namespace collsim
