#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace collsim {

/// All of `collsim`, given the words after its name. Returns the exit status.
int run_program(const std::vector<std::string>& words, std::ostream& out, std::ostream& err);

}  // namespace collsim
