#include "sim/collectives/sharp.hpp"

#include <vector>

namespace collsim {

Tree sharp_tree(ScheduleBuilder& builder, const AggregationPlanner& planner,
                std::span<const Island> islands, std::uint32_t rail) {
  std::vector<Rank> heads;
  for (const Island& island : islands) heads.push_back(island.heads[rail]);
  Tree tree = planner.plan(builder, with_inputs(heads), rail);
  for (std::uint32_t at = 0; at < islands.size(); ++at) {
    for (const Rank rank : islands[at].ranks) {
      if (rank != heads[at]) tree.add({rank, ScheduleBuilder::input(rank)}, at);
    }
  }
  return tree;
}

}  // namespace collsim
