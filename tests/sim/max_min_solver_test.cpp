#include "sim/engine/max_min_solver.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <vector>

#include "tests/dice.hpp"

namespace collsim {
namespace {

struct Demand {
  std::vector<Load> loads;
  Bandwidth top_rate = unlimited;
};
using Demands = std::map<FlowId, Demand>;
using RateByFlow = std::map<FlowId, double>;

/// Progressive filling: all rates rise together, and each stops at its top or at a full link.
RateByFlow plain_max_min(const std::vector<Bandwidth>& capacities, const Demands& demands) {
  RateByFlow frozen;
  while (frozen.size() < demands.size()) {
    std::vector<double> taken(capacities.size());
    std::vector<double> rising(capacities.size());
    for (const auto& [id, demand] : demands) {
      for (const auto [link, weight] : demand.loads) {
        if (frozen.contains(id)) {
          taken[link] += weight * frozen[id];
        } else {
          rising[link] += weight;
        }
      }
    }
    std::pair<double, FlowId> lowest{unlimited.bytes_per_second, 0};
    for (const auto& [id, demand] : demands) {
      if (frozen.contains(id)) continue;
      lowest = std::min(lowest, {demand.top_rate.bytes_per_second, id});
      for (const auto [link, weight] : demand.loads) {
        const double level = (capacities[link].bytes_per_second - taken[link]) / rising[link];
        lowest = std::min(lowest, {level, id});
      }
    }
    frozen[lowest.second] = lowest.first;
  }
  return frozen;
}

/// Whole numbers make ties, which are the hard case.
Demand random_demand(Dice& dice, const std::vector<Bandwidth>& capacities, bool weighted) {
  const int links = static_cast<int>(capacities.size());
  Demand demand;
  if (dice.one_in(4)) demand.top_rate = 1_GBps * dice.between(1, 20);
  for (const LinkId link : dice.some_below(links, dice.between(1, std::min(links, 5)))) {
    const double weight = weighted ? dice.between(1, 12) / 8.0 : 1;
    demand.loads.push_back({link, weight});
    demand.top_rate = std::min(demand.top_rate, capacities[link] / weight);
  }
  return demand;
}

TEST(MaxMinSolver, MatchesAPlainSolverAsFlowsComeAndGo) {
  for (int seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    std::vector<Bandwidth> capacities(dice.between(1, 16));
    for (Bandwidth& capacity : capacities) capacity = 10_GBps * dice.between(1, 5);
    const int most_flows = dice.between(1, 30);
    MaxMinSolver solver{capacities};
    Demands running;
    RateByFlow told;  // as a caller knows them, who asks only for those that are reported

    for (int instant = 0; instant < 25; ++instant) {
      const int changes = dice.between(1, std::min(most_flows, 6));
      for (const FlowId id : dice.some_below(most_flows, changes)) {
        if (running.erase(id) > 0) {
          solver.stop(id);
          continue;
        }
        const Demand& demand = running[id] = random_demand(dice, capacities, seed % 2 == 1);
        solver.start(id, demand.loads, demand.top_rate);
      }
      for (const FlowId id : solver.settle()) told[id] = solver.rate(id).bytes_per_second;
      for (const auto& [id, rate] : plain_max_min(capacities, running)) {
        ASSERT_NEAR(told[id], rate, rate * 1e-9)
            << "seed " << seed << ", instant " << instant << ", flow " << id;
      }
    }
  }
}

TEST(MaxMinSolver, LeavesFlowsOnOtherLinksAlone) {
  const std::vector capacities{10_GBps, 10_GBps};
  MaxMinSolver solver{capacities};
  for (const FlowId id : {0, 1, 2, 3}) solver.start(id, std::vector{Load{id / 2}}, 10_GBps);
  EXPECT_EQ(solver.settle().size(), 4);

  solver.stop(0);
  const auto changed = solver.settle();
  EXPECT_EQ(std::vector(changed.begin(), changed.end()), std::vector<FlowId>{1});
  EXPECT_EQ(solver.rate(1), 10_GBps);
  EXPECT_EQ(solver.rate(2), 5_GBps);
}

}  // namespace
}  // namespace collsim
