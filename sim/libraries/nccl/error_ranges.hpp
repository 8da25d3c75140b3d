#pragma once

#include <array>
#include <string_view>

#include "sim/schedule/collective.hpp"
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

/// Where measured over predicted time falls, for most healthy clusters.
struct ErrorRange {
  double low = 1;
  double high = 1;
};

/// As measured on systems that were left out of the fit (docs/accuracy.md).
struct ErrorRanges {
  static constexpr auto kinds =
      std::to_array<std::string_view>({"all_reduce", "other_rings", "send_recv"});
  static constexpr auto scales = std::to_array<std::string_view>({"one_domain", "up_to_8", "more"});

  using BySize = std::array<ErrorRange, size_bands.size()>;
  std::array<std::array<BySize, scales.size()>, kinds.size()> cells;

  [[nodiscard]] ErrorRange of(const Collective& collective, const Cluster& cluster) const;
};

/// How many NVLink domains its ranks are in.
std::size_t domains_of(const Collective& collective, const Cluster& cluster);

}  // namespace collsim
