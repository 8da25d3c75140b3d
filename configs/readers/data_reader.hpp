#pragma once

#include "configs/values/field.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// Sets the collective's inputs, and its type where a file gives it and the user has not. Gives the
/// shape of one rank's input, or none where the values are drawn.
std::optional<std::vector<std::int64_t>> read_data(const Field& field, bool has_type,
                                                   Collective& collective);

}  // namespace collsim
