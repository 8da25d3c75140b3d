#pragma once

#include <span>

#include "sim/data/check_result.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// What the backend's `tally` gave for a run of elements. Both are empty where nothing is reduced.
struct ExactValues {
  std::span<const double> reals;
  std::span<const std::uint64_t> integers;
};

/// Whether `result` is right, for the reductions that do not round: those of integers, and minima
/// and maxima. Any result of the others is admitted.
bool is_admissible(const Collective& collective, std::span<const std::byte> result,
                   ExactValues exact);

/// Of one rank's `result` for the elements from `first`.
Rounding rounding_of(const Collective& collective, std::int64_t first,
                     std::span<const std::byte> result, ExactValues exact);

}  // namespace collsim
