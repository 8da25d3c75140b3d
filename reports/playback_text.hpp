#pragma once

#include <cstddef>
#include <string>

#include "sim/studies/playback/playback.hpp"

namespace collsim {

/// What one step does. Step 0 is the start.
std::string step_sentence(const Playback& playback, std::size_t step);

/// Every buffer after each step, for `run --show-steps`.
std::string playback_text(const Playback& playback);

/// With the digits that give the same number back.
std::string played_number_text(DataType type, const PlayedNumber& number);

}  // namespace collsim
