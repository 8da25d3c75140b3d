// The rules are those of Slurm's topology/tree and topology/block plugins.

#include "sim/studies/fleet/node_choice.hpp"

#include <algorithm>
#include <numeric>

namespace collsim {
namespace {

/// Deals out whole nodes from leaves or blocks.
class NodeDealer {
 public:
  NodeDealer(const FloorPlan& plan, const FloorPlan::Units& units,
             std::span<const std::int32_t> free)
      : plan_{plan}, units_{units}, free_{free}, counts_(units.size()), dealt_(units.size()) {
    for (std::size_t unit = 0; unit < units.size(); ++unit)
      counts_[unit] =
          std::ranges::count_if(units[unit], [&](std::uint32_t node) { return is_free(node); });
  }

  [[nodiscard]] std::int64_t free_in(std::span<const std::uint32_t> units) const {
    return std::accumulate(
        units.begin(), units.end(), std::int64_t{0},
        [&](std::int64_t sum, std::uint32_t unit) { return sum + counts_[unit]; });
  }

  /// From the tightest unit that holds the rest, or else from the emptiest. False if it takes more
  /// than `most_units`.
  bool deal(std::int64_t nodes, std::span<const std::uint32_t> among, std::int64_t most_units) {
    for (; nodes > 0 && most_units > 0; --most_units) {
      const std::uint32_t unit = std::ranges::min(among, {}, [&](std::uint32_t one) {
        return counts_[one] >= nodes ? std::pair{0, counts_[one]} : std::pair{1, -counts_[one]};
      });
      if (counts_[unit] == 0) return false;
      for (; nodes > 0 && counts_[unit] > 0; ++dealt_[unit]) {
        const std::uint32_t node = units_[unit][dealt_[unit]];
        if (!is_free(node)) continue;
        slices.push_back({node, plan_.gpus[node]});
        --nodes;
        --counts_[unit];
      }
    }
    return nodes == 0;
  }

  std::vector<Slice> slices;

 private:
  [[nodiscard]] bool is_free(std::uint32_t node) const { return free_[node] == plan_.gpus[node]; }

  const FloorPlan& plan_;
  const FloorPlan::Units& units_;
  std::span<const std::int32_t> free_;
  std::vector<std::int64_t> counts_;
  std::vector<std::size_t> dealt_;  // by unit: how many of its nodes have been looked at
};

std::vector<std::uint32_t> numbers_of(const FloorPlan::Units& units) {
  std::vector<std::uint32_t> all(units.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<Slice> first_that_are_free(std::int32_t gpus, std::span<const std::int32_t> free) {
  std::vector<Slice> slices;
  for (std::uint32_t node = 0; node < free.size() && gpus > 0; ++node) {
    if (free[node] > 0) gpus -= slices.emplace_back(Slice{node, std::min(free[node], gpus)}).gpus;
  }
  return gpus > 0 ? std::vector<Slice>{} : slices;
}

/// It keeps to the tightest pod that holds it, and never waits for a better shape.
std::vector<Slice> by_tree(const FloorPlan& plan, std::int64_t nodes,
                           std::span<const std::int32_t> free) {
  NodeDealer dealer{plan, plan.leaves, free};
  std::vector<std::uint32_t> among = numbers_of(plan.leaves);
  std::int64_t tightest = dealer.free_in(among);
  if (tightest < nodes) return {};
  if (NodeDealer one = dealer; one.deal(nodes, among, 1)) return std::move(one.slices);
  for (const auto& pod : plan.pods) {
    if (const std::int64_t room = dealer.free_in(pod); room >= nodes && room < tightest)
      std::tie(among, tightest) = std::pair{pod, room};
  }
  dealer.deal(nodes, among, nodes);
  return std::move(dealer.slices);
}

std::vector<Slice> by_block(const FloorPlan& plan, std::int64_t nodes, std::int64_t piece,
                            std::span<const std::int32_t> free) {
  NodeDealer dealer{plan, plan.blocks, free};
  const std::vector<std::uint32_t> all = numbers_of(plan.blocks);
  const std::int64_t size = std::ssize(
      *std::ranges::max_element(plan.blocks, {}, [](const auto& block) { return block.size(); }));
  for (; nodes > 0; nodes -= piece) {
    if (!dealer.deal(piece, all, (piece + size - 1) / size)) return {};
  }
  return std::move(dealer.slices);
}

}  // namespace

std::vector<Slice> choose_nodes(const FloorPlan& plan, NodeRule rule, Demand demand,
                                std::span<const std::int32_t> free) {
  if (rule == NodeRule::any) return first_that_are_free(demand.gpus, free);
  const std::int32_t size = plan.gpus.front();
  if (demand.gpus < size) {
    const auto fullest = std::ranges::min_element(
        free, {}, [&](std::int32_t gpus) { return gpus < demand.gpus ? size + 1 : gpus; });
    if (*fullest < demand.gpus) return {};
    return {{static_cast<std::uint32_t>(fullest - free.begin()), demand.gpus}};
  }
  const std::int64_t nodes = (demand.gpus + size - 1) / size;
  if (rule == NodeRule::tree && demand.segment == 0) return by_tree(plan, nodes, free);
  return by_block(plan, nodes, demand.segment > 0 ? demand.segment : nodes, free);
}

}  // namespace collsim
