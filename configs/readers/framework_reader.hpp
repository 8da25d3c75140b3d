#pragma once

#include "configs/values/field.hpp"
#include "sim/workloads/training/training.hpp"

namespace collsim {

/// Sets the framework, and then the overlaps and kinds of exchange, whose defaults are its own.
void read_software(const Section& section, Training& training);

}  // namespace collsim
