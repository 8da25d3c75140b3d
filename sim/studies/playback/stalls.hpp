#pragma once

#include "sim/studies/playback/playback.hpp"

namespace collsim {

/// Gives each buffer its `states`, from the times of the playback's messages.
void find_stalls(Playback& playback);

}  // namespace collsim
