#pragma once

// The operators and scalings on widened values, for the CPU and CUDA alike.

#include <cstdint>
#include <type_traits>

#include "kernels/backend.hpp"
#include "kernels/formats.hpp"

namespace collsim {

/// Whether `low` is below `high`, with -0 below +0. Equal values may go either way.
template <class Value>
COLLSIM_HOST_DEVICE bool is_below(Value low, Value high) {
  if constexpr (std::is_integral_v<Value>) {
    return low < high;
  } else {
    using Signed = std::conditional_t<sizeof(Value) == 4, std::int32_t, std::int64_t>;
    return same_bits<Signed>(low) < 0 ? low <= high : low < high;
  }
}

template <Operator op, class Value>
COLLSIM_HOST_DEVICE Value combine(Value left, Value right) {
  if constexpr (op == Operator::min || op == Operator::max) {
    const bool right_wins = op == Operator::min ? is_below(right, left) : is_below(left, right);
    const Value winner = right_wins ? right : left;
    return is_number(left) ? winner : right;
  } else if constexpr (std::is_integral_v<Value>) {
    // Only unsigned arithmetic wraps, and types smaller than int would be promoted to signed.
    using Unsigned = std::make_unsigned_t<Value>;
    const auto a = static_cast<Unsigned>(left) + 0U;
    const auto b = static_cast<Unsigned>(right) + 0U;
    return static_cast<Value>(op == Operator::sum ? a + b : a * b);
  } else {
    return op == Operator::sum ? left + right : left * right;
  }
}

/// What the scalings of one batch divide or multiply by.
struct Divisor {
  std::int64_t ranks = 1;
  double reciprocal = 1;  // already rounded to the batch's type
};

template <Scaling scaling, class Value>
COLLSIM_HOST_DEVICE Value scale(Value value, Divisor divisor) {
  if constexpr (scaling == Scaling::none) {
    return value;
  } else if constexpr (std::is_integral_v<Value>) {
    // In 64 bits, since the rank count need not fit the type.
    using Wide = std::conditional_t<std::is_signed_v<Value>, std::int64_t, std::uint64_t>;
    return static_cast<Value>(value / static_cast<Wide>(divisor.ranks));
  } else if constexpr (scaling == Scaling::divide) {
    return value / static_cast<Value>(divisor.ranks);
  } else {
    return value * static_cast<Value>(divisor.reciprocal);
  }
}

/// Such a job keeps every bit: NaN payloads, and e5m2's infinities.
COLLSIM_HOST_DEVICE inline bool is_copy(const KernelJob& job) {
  return job.operand_count == 1 && job.scaling == Scaling::none;
}

}  // namespace collsim
