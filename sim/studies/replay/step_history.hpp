#pragma once

#include <span>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// The mean time of the steps from `first` to `last`. A log may have one line for many.
struct StepTime {
  std::int64_t first = 0;
  std::int64_t last = 0;
  Seconds time{};
};

/// When a job was slow.
struct StepHistory {
  std::vector<std::int64_t> warm_up;  // no figure includes them
  std::vector<StepTime> steps;        // the rest
  std::vector<StepTime> episodes;     // runs of slow steps
  Seconds usual{};
  Seconds mean{};
};

/// By step: whether it is one of the first since a start or a restart, and far slower than the
/// rest. A number that does not rise marks a restart.
std::vector<bool> warm_ups_among(std::span<const StepTime> steps);

/// Of one or more steps. `warm_ups` marks those to set aside.
StepHistory history_of(std::span<const StepTime> steps, const std::vector<bool>& warm_ups);

}  // namespace collsim
