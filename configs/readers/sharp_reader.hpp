#pragma once

#include <optional>

#include "configs/values/field.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

SharpSpec read_sharp_spec(const Field& field);

/// The same, or a boolean: `true` stands for the defaults.
std::optional<SharpSpec> read_sharp(const Field& field);

}  // namespace collsim
