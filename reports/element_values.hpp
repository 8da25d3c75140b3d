#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "kernels/element.hpp"

namespace collsim {

/// Holds an element of any type exactly.
using ElementValue = std::variant<std::int64_t, std::uint64_t, double>;

std::vector<ElementValue> element_values(DataType type, std::span<const std::byte> elements);

}  // namespace collsim
