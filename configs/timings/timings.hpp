#pragma once

#include <span>
#include <string>

#include "configs/readers/parse_context.hpp"
#include "sim/studies/diagnose/observation.hpp"

namespace collsim {

/// What tables of timings and PyTorch profiler traces say about a collective.
Observation read_observation(std::span<const std::string> files, const Collective& collective,
                             ParseContext& context);

}  // namespace collsim
