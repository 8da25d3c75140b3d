#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/runtime/program.hpp"

namespace collsim {

/// A workload as users tell it: steps on groups of workers, each after some earlier ones.
struct Outline {
  struct Activity {
    std::string name;
    Duration work{};
    std::optional<Collective> collective;            // or else it computes
    std::vector<std::vector<std::uint32_t>> groups;  // no worker is in two
  };

  /// One run of an activity.
  struct Turn {
    std::uint32_t activity = 0;
    std::vector<std::uint32_t> after;  // earlier turns
  };

  std::uint32_t workers = 0;
  std::vector<Activity> activities;
  std::vector<Turn> turns;
};

/// A worker computes one thing at a time, and runs each collective activity on a stream of its own.
/// It waits for its own part in an earlier turn, or if it has none, for the whole turn.
Program graph_of(const Outline& outline);

}  // namespace collsim
