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

/// The schedule's element that lies there.
std::int64_t element_at(const Collective& collective, std::int64_t row_major_index);

InputLaw law_of(const Collective& collective);

/// The first of a rank's inputs for `elements` that lie in a row in its tensor, to go to `place`.
/// The elements lie in one block if the operation has blocks.
DrawJob input_run(const Collective& collective, std::uint64_t seed, Rank rank, Range elements,
                  std::size_t place);

/// Writes a rank's input for one of the schedule's elements.
void write_input(const Collective& collective, std::uint64_t seed, Rank rank, std::int64_t element,
                 std::byte* into);

/// Elements in a rank's result.
std::int64_t output_length(const Collective& collective, Rank rank);

/// Where one of the schedule's elements, which came from `origin`, lies in a rank's result.
std::int64_t output_index(const Collective& collective, Rank rank, std::optional<Rank> origin,
                          std::int64_t element);

}  // namespace collsim
