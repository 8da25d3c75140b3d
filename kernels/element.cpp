#include "kernels/element.hpp"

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
