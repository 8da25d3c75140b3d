#pragma once

// How each element type is stored and rounded, for the CPU and CUDA alike. A format has the bits
// it is `Stored` as, the `Value` it computes in, an exact `widen` and a rounding `narrow`.
// Both sides of every choice are computed first, so that loops over them vectorise.

#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "kernels/element.hpp"

#ifdef __CUDACC__
#define COLLSIM_HOST_DEVICE __host__ __device__
#else
#define COLLSIM_HOST_DEVICE
#endif

namespace collsim {

/// `std::bit_cast`, which device code cannot call.
template <class To, class From>
COLLSIM_HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

template <class T>
struct Native {
  using Stored = T;
  using Value = T;

  COLLSIM_HOST_DEVICE static T widen(T stored) { return stored; }
  COLLSIM_HOST_DEVICE static T narrow(T value) { return value; }
};

using Fp32 = Native<float>;

inline constexpr std::uint32_t fp32_magnitude = 0x7fff'ffff;
inline constexpr std::uint32_t fp32_infinity = 0x7f80'0000;
inline constexpr int fp32_fraction_bits = 23;
inline constexpr int fp32_bias = 127;

template <class Value>
COLLSIM_HOST_DEVICE bool is_number(Value value) {
  return value == value;  // NOLINT(misc-redundant-expression): false for a NaN
}

/// `bits` / 2^`shift`, to nearest even.
COLLSIM_HOST_DEVICE inline std::uint32_t shift_to_nearest(std::uint32_t bits, int shift) {
  const std::uint32_t under_half = (1U << (shift - 1)) - 1;
  return (bits + under_half + ((bits >> shift) & 1)) >> shift;
}

/// `condition ? yes : no` by masks. GCC 12 does not vectorise a chain of the plain form.
COLLSIM_HOST_DEVICE inline std::uint32_t choose(bool condition, std::uint32_t yes,
                                                std::uint32_t no) {
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(condition);
  return (yes & mask) | (no & ~mask);
}

/// The upper half of an fp32.
struct Bf16 {
  using Stored = std::uint16_t;
  using Value = float;

  COLLSIM_HOST_DEVICE static float widen(Stored stored) {
    return same_bits<float>(std::uint32_t{stored} << 16);
  }

  /// A word whose upper half is the nearest bf16, ties to even.
  COLLSIM_HOST_DEVICE static std::uint32_t rounded_in_place(float value) {
    constexpr std::uint32_t nan = 0x7fffffff;
    const auto bits = same_bits<std::uint32_t>(value);
    return is_number(value) ? bits + 0x7fff + ((bits >> 16) & 1) : nan;
  }

  COLLSIM_HOST_DEVICE static Stored narrow(float value) {
    return static_cast<Stored>(rounded_in_place(value) >> 16);
  }
};

/// A float with a narrower exponent than fp32's. Magnitudes are coded in rising order: `largest`
/// is the last finite code, and anything too large for it becomes the code `overflow`.
template <class Bits, int fraction_bits, std::uint32_t largest, std::uint32_t overflow>
class Minifloat {
 public:
  using Stored = Bits;
  using Value = float;

  COLLSIM_HOST_DEVICE static float widen(Stored stored) {
    const std::uint32_t code = stored & nan;
    const std::uint32_t sign = (std::uint32_t{stored} >> sign_bit) << 31;
    const std::uint32_t normal = (code << shift) + rebias;
    const std::uint32_t not_finite = (code << shift) | fp32_infinity;
    const auto subnormal =
        same_bits<std::uint32_t>(same_bits<float>(grid + code) - same_bits<float>(grid));
    const std::uint32_t finite = code >> fraction_bits == 0 ? subnormal : normal;
    return same_bits<float>(sign | (code > largest ? not_finite : finite));
  }

  COLLSIM_HOST_DEVICE static Stored narrow(float value) {
    const auto bits = same_bits<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & fp32_magnitude;
    const std::uint32_t sign = (bits >> 31) << sign_bit;
    const std::uint32_t normal = shift_to_nearest(magnitude - rebias, shift);
    const std::uint32_t subnormal =
        same_bits<std::uint32_t>(same_bits<float>(magnitude) + same_bits<float>(grid)) - grid;
    const std::uint32_t rounded = choose(magnitude < least_normal, subnormal, normal);
    const std::uint32_t bounded = rounded < overflow ? rounded : overflow;
    return static_cast<Stored>(sign | (magnitude > fp32_infinity ? nan : bounded));
  }

 private:
  static constexpr int sign_bit = (8 * sizeof(Bits)) - 1;
  static constexpr int bias = (1 << (sign_bit - fraction_bits - 1)) - 1;
  static constexpr int shift = fp32_fraction_bits - fraction_bits;
  static constexpr std::uint32_t nan = (1U << sign_bit) - 1;
  static constexpr std::uint32_t rebias = (fp32_bias - bias) << fp32_fraction_bits;
  static constexpr std::uint32_t least_normal = rebias + (1U << fp32_fraction_bits);
  /// The fp32 whose last place is worth our least subnormal: adding it rounds to subnormals.
  static constexpr std::uint32_t grid = least_normal + (shift << fp32_fraction_bits);
};

using Fp16 = Minifloat<std::uint16_t, 10, 0x7bff, 0x7c00>;
// The fp8 types saturate, at 448 and 57344. Only e5m2 has infinities, and never rounds to them.
using Fp8E4m3 = Minifloat<std::uint8_t, 3, 0x7e, 0x7e>;
using Fp8E5m2 = Minifloat<std::uint8_t, 2, 0x7b, 0x7b>;

template <class Format>
inline constexpr bool narrower_than_fp32 =
    sizeof(typename Format::Stored) < sizeof(typename Format::Value);

/// Calls `visitor` with the format of `type`.
template <class Visitor>
auto visit_format(DataType type, const Visitor& visitor) {
  switch (type) {
    case DataType::fp32: return visitor(Fp32{});
    case DataType::fp64: return visitor(Native<double>{});
    case DataType::fp16: return visitor(Fp16{});
    case DataType::bf16: return visitor(Bf16{});
    case DataType::fp8_e4m3: return visitor(Fp8E4m3{});
    case DataType::fp8_e5m2: return visitor(Fp8E5m2{});
    case DataType::int8: return visitor(Native<std::int8_t>{});
    case DataType::uint8: return visitor(Native<std::uint8_t>{});
    case DataType::int32: return visitor(Native<std::int32_t>{});
    case DataType::uint32: return visitor(Native<std::uint32_t>{});
    case DataType::int64: return visitor(Native<std::int64_t>{});
    case DataType::uint64: return visitor(Native<std::uint64_t>{});
  }
  throw std::invalid_argument("unknown data type");
}

}  // namespace collsim
