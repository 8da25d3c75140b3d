#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

#include "sim/schedule/collective.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// A schedule does not do what its collective asks. The message names the rank and the chunk.
struct WrongSchedule : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A value in a recipe. A message that is only passed on shares its slot.
using Slot = std::uint32_t;

/// All that a schedule does to a run of elements that it treats alike.
struct Recipe {
  /// Either a rank's input or a reduction of earlier slots.
  struct Step {
    std::optional<Rank> input;
    Accumulator accumulator = Accumulator::element;
    std::uint32_t depth = 0;  // reductions on the longest way from an input
  };

  struct Output {
    Rank rank = 0;
    std::optional<Rank> origin;  // whose input it should be; none for the reduction of all
    Slot slot = 0;
  };

  Range elements;
  std::vector<Step> steps;  // by slot
  Jagged<Slot> operands;    // by slot
  std::vector<Output> outputs;
  std::int64_t work = 0;  // values looked at
};

}  // namespace collsim
