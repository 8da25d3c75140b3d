#pragma once

#include "configs/values/field.hpp"
#include "topologies/distribution.hpp"

namespace collsim {

/// A bare time is the mean of an exponential; a mapping may name another distribution.
Distribution read_jitter(const Field& field);
/// A bare time is a constant; a mapping may name another distribution.
Distribution read_delay(const Field& field);

}  // namespace collsim
