#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/schedule/collective.hpp"

namespace collsim {

/// How long one rank spent in one iteration of a collective.
struct Timing {
  std::int64_t iteration = 0;  // from 0, without holes
  Rank rank = 0;
  Seconds duration{};
  /// Since it finished the iteration before. Hosts' clocks differ, so no time of day is kept.
  std::optional<Seconds> pause;
};

/// Any ranks and iterations may be missing, but not all.
using Observation = std::vector<Timing>;

}  // namespace collsim
