#pragma once

// What every backend does before it touches its memory.

#include <cstddef>

#include "kernels/arithmetic.hpp"
#include "kernels/backend.hpp"

namespace collsim {

/// Throws `std::out_of_range` unless `bytes` from `place` lie within the `reserved` bytes.
void check_access(std::size_t place, std::size_t bytes, std::size_t reserved);

/// Throws a `std::logic_error` if a job is malformed or reaches past the `reserved` bytes.
void check_batch(const Batch& batch, std::size_t reserved);

/// The same for a tally, whose results are wider.
void check_tally(const Batch& batch, std::size_t reserved);

Divisor divisor_of(const Batch& batch);

}  // namespace collsim
