#pragma once

#include "configs/readers/parse_context.hpp"
#include "configs/values/field.hpp"
#include "sim/studies/fleet/fleet.hpp"

namespace collsim {

/// `site` has its cluster, library and seed.
Fleet read_fleet(const Field& field, Scenario site, ParseContext& context);

}  // namespace collsim
