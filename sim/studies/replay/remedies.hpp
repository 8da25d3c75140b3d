#pragma once

#include "sim/studies/replay/causes.hpp"

namespace collsim {

struct Remedy {
  std::string text;
  Seconds saves{};  // a step
  /// From now until the restarted job has caught up with one that carried on.
  std::optional<Seconds> pays_after;
};

inline constexpr Seconds usual_restart = std::chrono::minutes{10};

/// Ways to live with slow GPUs by giving them less work, each replayed.
std::vector<Remedy> rearrangements(const JobGraph& graph, const Causes& causes);

/// Best first, down to carrying on. Those that save next to nothing are dropped.
std::vector<Remedy> ranked(std::vector<Remedy> remedies, Seconds step, Seconds restart);

}  // namespace collsim
