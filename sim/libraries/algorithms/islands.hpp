#pragma once

#include <span>
#include <vector>

#include "sim/schedule/collective.hpp"

namespace collsim {

/// Ranks that are close to each other: as a rule, those of one NVLink domain.
struct Island {
  std::vector<Rank> ranks;
  /// For each of `ranks`, a number that is equal for the GPUs whose NICs are on one rail.
  std::vector<std::uint32_t> rails;
  /// The ranks that speak for it, one on each rail. Every island has equally many.
  std::vector<Rank> heads;
};

/// In the order of their first ranks.
std::vector<Island> nvlink_islands(const Cluster& cluster, std::span<const VertexId> ranks);

/// NVLink islands, or where no two ranks share NVLink, the ranks whose widest cables meet.
std::vector<Island> close_islands(const Cluster& cluster, std::span<const VertexId> ranks);

/// GPUs that share a NIC are on one rail.
std::uint32_t rail_in_host(const Node& node, VertexId gpu);

}  // namespace collsim
