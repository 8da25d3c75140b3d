#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "tests/kernels/oracle.hpp"

namespace collsim {

/// Every value of an 8- or 16-bit type, every tie between two, and the doubles next to each tie.
inline std::vector<double> rounding_cases(DataType type) {
  using Limits = std::numeric_limits<double>;
  std::vector<double> cases{Limits::infinity(), Limits::quiet_NaN(), Limits::max(), 1e39, 1e-300};
  double previous = 0;
  for (std::uint64_t code = 0; std::isfinite(oracle::value_of(type, code)); ++code) {
    const double value = oracle::value_of(type, code);
    const double next = oracle::value_of(type, code + 1);
    const double tie = value + ((std::isfinite(next) ? next - value : value - previous) / 2);
    cases.insert(cases.end(), {value, tie, std::nextafter(tie, 0), std::nextafter(tie, 2 * tie)});
    previous = value;
  }
  for (std::size_t i = cases.size(); i > 0; --i) {
    cases.push_back(-cases[i - 1]);
  }
  return cases;
}

/// Holds `encode` to `reference`, which takes a double to a bit pattern.
template <class Reference>
std::optional<std::string> misrounding(DataType type, const Reference& reference) {
  const std::vector<double> cases = rounding_cases(type);
  std::vector<std::byte> expected;
  for (const double value : cases) {
    const std::uint64_t code = reference(value);
    for (int byte = 0; byte < width_of(type); ++byte) {
      expected.push_back(static_cast<std::byte>(code >> (8 * byte)));
    }
  }
  std::vector<std::byte> actual(expected.size());
  encode(type, cases.data(), cases.size(), actual.data());
  return first_difference(type, expected, actual);
}

}  // namespace collsim
