#pragma once

// How inputs are made and reduced exactly, for the CPU and CUDA alike. Only the operations that
// IEEE 754 defines are used, so that both give the same bits.

#include <cmath>
#include <numbers>

#include "kernels/arithmetic.hpp"

namespace collsim {

/// The `index`-th number of SplitMix64 (Steele, Lea and Flood, 2014).
COLLSIM_HOST_DEVICE inline std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) {
  std::uint64_t bits = key + (index * 0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

inline constexpr std::uint64_t bits_of_one = 0x3ff0'0000'0000'0000;

/// Strictly between 0 and 1, from the upper 52 bits.
COLLSIM_HOST_DEVICE inline double between_0_and_1(std::uint64_t bits) {
  return same_bits<double>(bits_of_one | (bits >> 12U)) - 1 + 0x1p-53;
}

/// Box and Muller's sqrt(-2 ln u) sin(angle), by series that are right to seven digits.
COLLSIM_HOST_DEVICE inline double standard_normal(std::uint64_t bits) {
  const auto uniform = same_bits<std::uint64_t>(between_0_and_1(bits));
  const auto mantissa = same_bits<double>(bits_of_one | (uniform << 12U >> 12U));
  // ln u = exponent ln 2 + 2 atanh(t), with the mantissa halved so that u near 1 keeps its digits.
  const double t = (mantissa - 2) / (mantissa + 2);
  const double s = t * t;
  const double atanh =
      t *
      (1 + s * (1.0 / 3 + s * (1.0 / 5 + s * (1.0 / 7 + s * (1.0 / 9 + s * (1.0 / 11 + s / 13))))));
  const double log =
      (static_cast<std::int32_t>(uniform >> 52U) - 1022) * std::numbers::ln2 + 2 * atanh;
  const double angle = (between_0_and_1(bits << 40U) - 0.5) * std::numbers::pi;
  const double a = angle * angle;
  const double sine =
      angle *
      (1 - a * (1.0 / 6 -
                a * (1.0 / 120 - a * (1.0 / 5040 - a * (1.0 / 362880 - a * (1.0 / 39916800))))));
  return std::sqrt(-2 * log) * sine;
}

template <InputLaw::Kind kind>
COLLSIM_HOST_DEVICE double drawn_value(InputLaw law, std::uint64_t key, std::uint64_t index) {
  if constexpr (kind == InputLaw::Kind::sequential)
    return static_cast<double>(static_cast<std::int64_t>(index));
  const std::uint64_t bits = random_bits(key, index);
  if constexpr (kind == InputLaw::Kind::uniform)
    return law.centre + (between_0_and_1(bits) - 0.5) * law.spread;
  if constexpr (kind == InputLaw::Kind::normal)
    return law.centre + standard_normal(bits) * law.spread;
  return law.centre +
         static_cast<std::int32_t>(((bits >> 32U) * static_cast<std::uint32_t>(law.spread)) >> 32U);
}

/// Truncates, and sets the last bit if anything was lost. Rounding this to a narrower type gives
/// what rounding `value` would, whereas the nearest fp32 can land on a tie that `value` is not.
COLLSIM_HOST_DEVICE inline float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const std::uint32_t overshot = std::fabs(double{nearest}) > std::fabs(value) ? 1 : 0;
  const std::uint32_t inexact = double{nearest} == value ? 0 : 1;
  return same_bits<float>((same_bits<std::uint32_t>(nearest) - overshot) | inexact);
}

/// The nearest float, or the low bits of an integer.
template <class Format>
COLLSIM_HOST_DEVICE typename Format::Stored stored_as(double value) {
  if constexpr (std::is_integral_v<typename Format::Value>) {
    return static_cast<typename Format::Stored>(static_cast<std::int64_t>(value));
  } else if constexpr (narrower_than_fp32<Format>) {
    return Format::narrow(round_to_odd(value));
  } else {
    return static_cast<typename Format::Stored>(value);
  }
}

/// Plainly, and without the kernels' `combine`, which it is there to judge. Integers wrap at 64
/// bits.
template <class Number>
COLLSIM_HOST_DEVICE Number combined_plainly(Operator op, Number left, Number right) {
  if (op == Operator::min) return right < left || !is_number(left) ? right : left;
  if (op == Operator::max) return right > left || !is_number(left) ? right : left;
  using Wrapping = std::conditional_t<std::is_integral_v<Number>, std::uint64_t, double>;
  const auto a = static_cast<Wrapping>(left);
  const auto b = static_cast<Wrapping>(right);
  return static_cast<Number>(op == Operator::sum ? a + b : a * b);
}

/// In which an integer format is reduced exactly.
template <class Format>
using WideInteger =
    std::conditional_t<std::is_signed_v<typename Format::Value>, std::int64_t, std::uint64_t>;

}  // namespace collsim
