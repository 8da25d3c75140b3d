#pragma once

#include "configs/values/field.hpp"
#include "sim/workloads/training/transformer.hpp"

namespace collsim {

/// A preset's name, a mapping, or a mapping over its `preset`.
Transformer read_model(const Field& field);

}  // namespace collsim
