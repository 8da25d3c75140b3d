#pragma once

namespace collsim {

/// In a catch block: throws what was caught, as one of the public header's errors if it has one.
[[noreturn]] void rethrow_in_public();

template <class Action>
auto with_public_errors(const Action& action) {
  try {
    return action();
  } catch (...) {
    rethrow_in_public();
  }
}

}  // namespace collsim
