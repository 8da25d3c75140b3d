#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// Sizes that one thing limits: latency, then protocols and pipelining, then bandwidth.
struct SizeBand {
  std::string_view name;
  std::string_view sizes;
  Bytes from;
  Bytes below;
  /// About twice what separates two healthy sites with the same hardware.
  double tolerance = 0;

  [[nodiscard]] constexpr bool holds(Bytes size) const { return from <= size && size < below; }
};

/// An empty operation is in none: it times only the launch.
inline constexpr std::array size_bands{
    SizeBand{"small", "below 1 MiB", 1_B, 1_MiB, 0.25},
    SizeBand{"medium", "from 1 to 128 MiB", 1_MiB, 128_MiB, 0.15},
    SizeBand{"large", "from 128 MiB up", 128_MiB, 0x7FFF'FFFF'FFFF'FFFF_B, 0.10}};

inline std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace collsim
