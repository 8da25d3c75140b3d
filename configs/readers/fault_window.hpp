#pragma once

#include "configs/values/field.hpp"
#include "sim/engine/faults.hpp"

namespace collsim {

/// A fault's `start`, `duration` and `every`.
Window read_window(const Section& fault);

/// An `every` that is longer than what repeats.
Duration read_period(const Field& every, Duration lasting, std::string_view lasting_key);

}  // namespace collsim
