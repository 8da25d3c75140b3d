#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "configs/values/field.hpp"
#include "kernels/element.hpp"

namespace collsim {

struct ListedData {
  std::vector<std::int64_t> shape;             // of one rank's nested lists
  std::vector<std::vector<std::byte>> inputs;  // by rank, row by row
};

/// One list of values for each rank, flat or nested, all of one shape and within `type`'s range.
ListedData read_listed_data(const Field& field, DataType type, std::size_t ranks);

}  // namespace collsim
