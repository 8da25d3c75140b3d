#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "topologies/invalid_config.hpp"

namespace collsim {

inline void refuse_past_limit(double count, std::int64_t limit, std::string_view things,
                              std::string_view flag) {
  constexpr std::int64_t most_ids = std::int64_t{1} << 30;  // vertices and links have 32-bit ids
  limit = std::min(limit, most_ids);
  if (count <= limit) return;
  const bool liftable = count <= most_ids;
  throw InvalidConfig{
      "cluster.nodes",
      fmt::format("these nodes need {:.0f} {}, past the limit of {}", count, things, limit),
      liftable ? fmt::format("use fewer nodes, or lift the limit with {} {:.0f}", flag, count)
               : fmt::format("use fewer nodes; {} lifts the limit as far as {}", flag, most_ids)};
}

}  // namespace collsim
