#pragma once

#include "configs/document/document.hpp"

namespace collsim {

/// What `action` returns. Its Refusal becomes BadInput, at the place of the key in `document`.
template <class Action>
auto locating_refusals(const Document& document, const Action& action) {
  try {
    return action();
  } catch (const Refusal& refusal) {
    throw document.located(refusal);
  }
}

}  // namespace collsim
