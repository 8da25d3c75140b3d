#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/schedule/collective.hpp"

namespace collsim {

// A schedule numbers elements block by block, so that each rank's block is one run. A tensor that
// is split along an inner dimension keeps them row by row. These functions go between the two.

/// Where one of the schedule's elements lies in the whole tensor.
std::int64_t row_major(const Collective& collective, std::int64_t element);

/// Writes a rank's input for some of the schedule's elements, which lie in one block if the
/// operation has blocks.
void write_input(const Collective& collective, std::uint64_t seed, Rank rank, Range elements,
                 std::byte* into);

/// Elements in a rank's result.
std::int64_t output_length(const Collective& collective, Rank rank);

/// Where one of the schedule's elements, which came from `origin`, lies in a rank's result.
std::int64_t output_index(const Collective& collective, Rank rank, std::optional<Rank> origin,
                          std::int64_t element);

}  // namespace collsim
