#pragma once

#include <cstdint>
#include <vector>

#include "sim/studies/playback/playback.hpp"

namespace collsim {

using MessagesByConnection = std::vector<std::vector<PlayedMessage>>;

/// Works out what each timed message carries and what it does to the buffers, and files both under
/// the playback's steps.
void fill_in_contents(const Schedule& schedule, std::uint64_t seed, MessagesByConnection messages,
                      Playback& playback);

}  // namespace collsim
