#pragma once

#include <span>

#include "sim/runtime/scenario.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// Flow i goes from rank 2i to rank 2i+1, so each starts and ends on its own.
Schedule flow_schedule(std::span<const Flow> flows);

}  // namespace collsim
