#pragma once

#include <functional>

#include "sim/studies/fleet/floor_plan.hpp"

namespace collsim {

/// Which machine stands in each node's place. The spares are numbered after the nodes.
class Machines {
 public:
  /// Spares are dealt evenly over the pools `in_use`.
  Machines(const FloorPlan& plan, std::int64_t spares, const std::vector<std::uint32_t>& in_use);

  [[nodiscard]] std::uint32_t in_place(std::uint32_t node) const { return machine_at_[node]; }
  [[nodiscard]] bool is_vacant(std::uint32_t node) const { return machine_at_[node] == none; }

  /// Gives the node that it leaves vacant, if any. Outages of one machine may overlap.
  std::optional<std::uint32_t> take_down(std::uint32_t machine);
  void bring_back(std::uint32_t machine);

  /// Fills the vacant nodes, first those that are held: with a spare, or else with an idle node's
  /// machine. Calls `changed` for each node that is filled or emptied.
  void fill(const std::function<bool(std::uint32_t)>& is_held,
            const std::function<void(std::uint32_t)>& changed);

 private:
  static constexpr std::uint32_t none = ~0U;

  void move(std::uint32_t machine, std::uint32_t node);

  const FloorPlan& plan_;
  std::vector<std::uint32_t> machine_at_;  // by node
  std::vector<std::uint32_t> node_of_;     // by machine, as are the next two
  std::vector<std::uint32_t> pool_of_;
  std::vector<int> outages_;
  std::vector<std::vector<std::uint32_t>> spare_;  // by pool
  std::vector<std::uint32_t> vacant_;              // longest first
};

}  // namespace collsim
