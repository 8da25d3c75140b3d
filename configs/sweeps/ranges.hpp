#pragma once

#include <cstdint>
#include <vector>

#include "configs/values/field.hpp"

namespace collsim {

/// Whether a mapping has a key of a range.
bool is_range(const YamlNode& node);

/// The values of `{from, to, step}` or `{from, to, times}`, written as a user would write them.
/// The step is 1 by default. More than `most` are refused before any is made.
std::vector<YamlTree> read_range(const Field& field, std::int64_t most);

/// What a value comes to in its base unit, if it is a quantity.
std::optional<double> amount_in(const Field& field);

[[noreturn]] void refuse_points(const Field& field, double points, std::int64_t most);

/// By `bisect`; without that, whether it has neither `step` nor `times`.
bool asks_to_be_bisected(const Field& range);

}  // namespace collsim
