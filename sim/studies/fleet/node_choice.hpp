#pragma once

#include <span>

#include "sim/studies/fleet/floor_plan.hpp"

namespace collsim {

enum class NodeRule : std::uint8_t { tree, block, any };
inline constexpr auto node_rule_names = std::to_array<std::string_view>({"tree", "block", "any"});

struct Demand {
  std::int32_t gpus = 0;
  std::int32_t segment = 0;  // nodes that must share a block; 0 for no such wish
};

/// Where the rule puts a job, given each node's `free` GPUs. Empty where the job must wait. Except
/// under `any`, one that is larger than a node takes whole nodes.
std::vector<Slice> choose_nodes(const FloorPlan& plan, NodeRule rule, Demand demand,
                                std::span<const std::int32_t> free);

}  // namespace collsim
