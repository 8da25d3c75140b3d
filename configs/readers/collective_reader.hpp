#pragma once

#include "configs/readers/part_names.hpp"
#include "configs/readers/reading.hpp"
#include "sim/collectives/collective.hpp"

namespace collsim {

Collective read_collective(const Field& field, PartNames& names, Reading& reading);

}  // namespace collsim
