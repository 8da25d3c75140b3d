#pragma once

#include <array>

#include "sim/libraries/nccl/size_bands.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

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
