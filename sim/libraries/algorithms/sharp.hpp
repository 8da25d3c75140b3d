#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/libraries/algorithms/islands.hpp"
#include "sim/libraries/algorithms/tree.hpp"
#include "topologies/invalid_config.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// Lays SHARP's aggregation trees over the switches that reduce.
class AggregationPlanner {
 public:
  /// No tree uses a link that is `down`.
  AggregationPlanner(const Cluster& cluster, std::span<const LinkId> down);

  /// A tree whose first members are `leaves`, in order, under the reducing switch whose farthest
  /// leaf is nearest. Switches that do not reduce are only passed through. Where there is a choice,
  /// each `rail` makes another. A switch that holds all the trees it can no longer counts as
  /// reducing. Throws InvalidConfig if no reducing switch reaches all the leaves.
  Tree plan(ScheduleBuilder& builder, std::span<const Member> leaves, std::uint32_t rail);

 private:
  using Distances = std::vector<std::uint32_t>;

  [[nodiscard]] bool can_reduce(VertexId at) const {
    return cluster_.vertices[at].reduces && trees_at_[at] < cluster_.sharp.trees;
  }
  [[nodiscard]] InvalidConfig no_switch_reduces() const;
  [[nodiscard]] Distances distances_from(VertexId start) const;
  [[nodiscard]] std::optional<VertexId> centre(std::span<const VertexId> gpus,
                                               std::uint32_t rail) const;

  const Cluster& cluster_;
  Jagged<VertexId> neighbours_;
  std::vector<int> trees_at_;  // by vertex
};

/// One rail's tree: its heads under the switches that reduce, and the other ranks of each island
/// under its head. The heads are its first members.
Tree sharp_tree(ScheduleBuilder& builder, AggregationPlanner& planner,
                std::span<const Island> islands, std::uint32_t rail);

/// Why the switches cannot carry out a collective's reduction, if they cannot.
std::optional<std::string> beyond_the_switches(const SharpSpec& sharp,
                                               const Collective& collective);

/// Adds the switches' own rate and latency to the connections that they reduce.
void charge_for_switches(Schedule& schedule, const Cluster& cluster);

}  // namespace collsim
