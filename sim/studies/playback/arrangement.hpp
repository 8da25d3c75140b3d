#pragma once

#include "sim/studies/playback/playback.hpp"

namespace collsim {

/// From who talks to whom, whatever the algorithm's name.
Arrangement arrangement_of(const Schedule& schedule, const Collective& collective);

}  // namespace collsim
