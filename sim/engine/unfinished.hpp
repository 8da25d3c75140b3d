#pragma once

#include <stdexcept>

namespace collsim {

/// The scenario is valid but cannot finish. The message names who is cut off or who waits.
struct Unfinished : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace collsim
