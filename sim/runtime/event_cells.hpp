#pragma once

#include <vector>

#include "sim/runtime/program.hpp"

namespace collsim {

/// Where a rank keeps its program's events. They take turns in a few cells, which so stay in the
/// processor's cache: a stream uses a cell again once it has waited for all who read it.
struct EventCells {
  explicit EventCells(const RankProgram& program);

  struct Place {
    std::uint32_t cell = 0;
    std::uint32_t stream = 0;  // that records it
    std::uint32_t op = 0;      // by its number
  };

  std::vector<Place> places;  // by event
  std::uint32_t cells = 0;
};

}  // namespace collsim
