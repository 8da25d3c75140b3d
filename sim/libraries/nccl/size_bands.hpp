#pragma once

#include <array>
#include <string_view>

#include "topologies/units.hpp"

namespace collsim {

/// Sizes that one thing limits: latency, then protocols and pipelining, then bandwidth.
struct SizeBand {
  std::string_view name;
  std::string_view sizes;
  Bytes from;
  Bytes below;

  [[nodiscard]] constexpr bool holds(Bytes size) const { return from <= size && size < below; }
};

/// An empty operation is in none: it times only the launch.
inline constexpr std::array size_bands{
    SizeBand{"small", "below 1 MiB", 1_B, 1_MiB},
    SizeBand{"medium", "from 1 to 128 MiB", 1_MiB, 128_MiB},
    SizeBand{"large", "from 128 MiB up", 128_MiB, 0x7FFF'FFFF'FFFF'FFFF_B}};

}  // namespace collsim
