#pragma once

#include <span>
#include <string>

#include "configs/readers/reading.hpp"
#include "sim/studies/diagnosis/observation.hpp"

namespace collsim {

/// What tables of timings and PyTorch profiler traces say about a collective.
Observation read_observation(std::span<const std::string> files, const Collective& collective,
                             Reading& reading);

}  // namespace collsim
