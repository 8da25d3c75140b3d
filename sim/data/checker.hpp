#pragma once

#include "sim/data/recipe.hpp"

namespace collsim {

/// Proves that each output of a recipe is made of exactly the right inputs, once each, whatever
/// their values. Throws WrongSchedule.
void prove(const Recipe& recipe, const Collective& collective);

}  // namespace collsim
