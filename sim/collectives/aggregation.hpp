#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/collectives/tree.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// Lays SHARP's aggregation trees over the switches that reduce.
class AggregationPlanner {
 public:
  /// No tree uses a link that is `down`.
  AggregationPlanner(const Cluster& cluster, std::span<const LinkId> down);

  /// A tree whose first members are `leaves`, in order, under the reducing switch whose farthest
  /// leaf is nearest. Switches that do not reduce are only passed through. Where there is a choice,
  /// each `rail` makes another. Throws a Refusal if no reducing switch reaches all the leaves.
  Tree plan(ScheduleBuilder& builder, std::span<const Member> leaves, std::uint32_t rail) const;

 private:
  using Distances = std::vector<std::uint32_t>;

  [[nodiscard]] Distances distances_from(VertexId start) const;
  [[nodiscard]] std::optional<VertexId> centre(std::span<const VertexId> gpus,
                                               std::uint32_t rail) const;

  const Cluster& cluster_;
  Jagged<VertexId> neighbours_;
};

}  // namespace collsim
