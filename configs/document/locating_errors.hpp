#pragma once

#include "configs/document/document.hpp"

namespace collsim {

/// What `action` returns. Its InvalidConfig becomes BadInput, at the place of the key in
/// `document`.
template <class Action>
auto locating_errors(const Document& document, const Action& action) {
  try {
    return action();
  } catch (const InvalidConfig& invalid) {
    throw document.located(invalid);
  }
}

}  // namespace collsim
