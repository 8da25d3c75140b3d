#include "reports/element_values.hpp"

#include <cstring>

namespace collsim {
namespace {

template <typename Integer>
Integer integer_at(const std::byte* element) {
  Integer value = 0;
  std::memcpy(&value, element, sizeof value);
  return value;
}

ElementValue element_value(DataType type, const std::byte* element) {
  if (type == DataType::int64) return integer_at<std::int64_t>(element);
  if (type == DataType::uint64) return integer_at<std::uint64_t>(element);
  double value = 0;
  decode(type, element, 1, &value);
  if (is_integer(type)) return static_cast<std::int64_t>(value);
  return value;
}

}  // namespace

std::vector<ElementValue> element_values(DataType type, std::span<const std::byte> elements) {
  std::vector<ElementValue> values;
  for (std::size_t at = 0; at < elements.size(); at += width_of(type)) {
    values.push_back(element_value(type, &elements[at]));
  }
  return values;
}

}  // namespace collsim
