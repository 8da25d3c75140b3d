#include "kernels/element.hpp"

#include <limits>
#include <stdexcept>
#include <type_traits>

#include "kernels/cpu/loops.hpp"
#include "kernels/formats.hpp"

namespace collsim {

int width_of(DataType type) {
  return visit_format(type, []<class F>(F) { return int{sizeof(typename F::Stored)}; });
}

bool is_integer(DataType type) {
  return visit_format(type, []<class F>(F) { return std::is_integral_v<typename F::Value>; });
}

bool is_signed(DataType type) {
  return visit_format(type, []<class F>(F) { return std::is_signed_v<typename F::Value>; });
}

FloatRange range_of(DataType type) {
  switch (type) {
    case DataType::fp32: return {0x1p-126, std::numeric_limits<float>::max()};
    case DataType::fp64: return {0x1p-1022, std::numeric_limits<double>::max()};
    case DataType::fp16: return {0x1p-14, 65504};
    case DataType::bf16: return {0x1p-126, 0x1.FEp127};
    case DataType::fp8_e4m3: return {0x1p-6, 448};
    case DataType::fp8_e5m2: return {0x1p-14, 57344};
    default: return {};
  }
}

void encode(DataType type, const double* values, std::size_t count, std::byte* elements) {
  if (is_integer(type)) {
    throw std::invalid_argument("only floating-point types are encoded from doubles");
  }
  loops_for(best_instruction_set(), type).encode(elements, values, count, {});
}

void decode(DataType type, const std::byte* elements, std::size_t count, double* values) {
  loops_for(best_instruction_set(), type).decode(values, elements, count, {});
}

}  // namespace collsim
