#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "configs/values/field.hpp"

namespace collsim {

/// Holds every 64-bit integer exactly.
using WideNumber = long double;

struct NumberWithUnit {
  WideNumber number = 0;  // finite
  std::string_view unit;  // whatever follows
};

/// Decimal, as "12", "1.5", "1e9" or "1_000". None where `text` does not begin with a number.
std::optional<NumberWithUnit> leading_number(std::string_view text);
/// The same for a field, refusing one that is not `wanted`, with `example` as the hint.
NumberWithUnit read_number_with_unit(const Field& field, std::string_view wanted,
                                     std::string_view example);

WideNumber read_whole_number(const Field& field, WideNumber least, WideNumber most);
std::int64_t read_integer(const Field& field, std::int64_t least, std::int64_t most);
/// From 1 to `most`.
int read_count(const Field& field, int most);
double read_real(const Field& field, double least, double most);
/// Any double, also infinite or NaN.
double read_float(const Field& field);
/// Positive: "2" or "2:1".
double read_ratio(const Field& field);

/// Above 0 and at most 1: "0.05" or "5%".
double read_fraction(const Field& field);
/// The same, or 0.
inline double read_share_of_all(const Field& field) {
  const auto number = leading_number(field.text());
  return number && number->number == 0 ? 0 : read_fraction(field);
}

}  // namespace collsim
