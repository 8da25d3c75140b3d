#pragma once

#include <cstddef>
#include <cstdint>

namespace collsim {

enum class DataType : std::uint8_t {
  fp32,
  fp64,
  fp16,
  bf16,
  fp8_e4m3,
  fp8_e5m2,
  int8,
  uint8,
  int32,
  uint32,
  int64,
  uint64,
};

/// Bytes in one element.
int width_of(DataType type);
bool is_integer(DataType type);
bool is_signed(DataType type);

/// Of a floating-point type. Both are 0 for integers.
struct FloatRange {
  double least_normal = 0;
  double largest = 0;
};
FloatRange range_of(DataType type);

/// Rounds doubles to a floating-point `type`, to nearest even.
void encode(DataType type, const double* values, std::size_t count, std::byte* elements);
/// Exact for every type but the 64-bit integers.
void decode(DataType type, const std::byte* elements, std::size_t count, double* values);

}  // namespace collsim
