#pragma once

#include "configs/values/field.hpp"

namespace collsim {

/// Refuses anything but `ideal`, which is the only library and has no settings.
void read_library(const Field& field);

}  // namespace collsim
