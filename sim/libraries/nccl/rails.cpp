#include "sim/libraries/nccl/rails.hpp"

#include <optional>

#include "sim/libraries/algorithms/aggregation.hpp"
#include "sim/libraries/algorithms/tree.hpp"

namespace collsim {
namespace {

/// The switch reads every GPU's input for the head, the head's own too, and writes back to all.
Tree through_nvswitch(ScheduleBuilder& builder, const Island& island, Rank head,
                      const Layout& layout) {
  Tree tree{.in_switches = Accumulator::fp32};
  tree.add({.who = head}, no_parent);
  const std::uint32_t nvswitch =
      tree.add({.who = builder.enlist(*layout.rank_info[head].ports->nvswitch)}, 0);
  for (const Member& member : with_inputs(island.ranks)) tree.add(member, nvswitch);
  return tree;
}

/// `between` has the heads as its first members, in the order of `inside`.
void run_rail(Channel& channel, const Collective& collective, Range shard, Tree between,
              std::vector<Tree> inside) {
  const Operation op = collective.op;
  std::vector<ChunkSequence> subtrees;
  if (op != Operation::all_reduce) subtrees = subtree_sequences(channel, between, collective);
  const ChunkSequence all =
      subtrees.empty() ? channel.sequence_over(shard) : subtrees[between.root_position()];
  if (reduces(op)) {
    for (std::size_t at = 0; at < inside.size(); ++at) {
      tree_reduce(channel, inside[at], all);
      between.members[at] = inside[at].root();
    }
    tree_reduce(channel, between, all);
  } else {
    tree_gather(channel, between, subtrees);
  }
  if (op == Operation::reduce_scatter) {
    tree_scatter(channel, between, subtrees);
    return channel.deliver(between.members);
  }
  tree_broadcast(channel, between, all);
  for (std::size_t at = 0; at < inside.size(); ++at) {
    inside[at].members.front() = between.members[at];
    tree_broadcast(channel, inside[at], all);
    channel.deliver(inside[at].members);
  }
}

}  // namespace

void on_rails(ScheduleBuilder& builder, Algorithm algorithm, Chunking chunking, const Call& call) {
  const auto& [cluster, settings, layout, collective, down] = call;
  const std::uint32_t trees = algorithm == Algorithm::nvls_tree ? 2 : 1;
  const std::uint32_t shards = trees * layout.heads();
  builder.expect_connections(2 * (collective.rank_count() + 2 * std::ssize(layout.islands)) *
                             shards);
  std::optional<AggregationPlanner> planner;
  if (trees == 1 && layout.nodes() > 1) planner.emplace(cluster, down);

  for (std::uint32_t number = 0; number < shards; ++number) {
    const std::uint32_t rail = number / trees;
    std::vector<Rank> heads;
    std::vector<Tree> inside;
    for (const Island& island : layout.islands) {
      heads.push_back(island.heads[rail]);
      inside.push_back(algorithm == Algorithm::sharp
                           ? around_head(island.ranks, heads.back())
                           : through_nvswitch(builder, island, heads.back(), layout));
    }
    Tree between = planner
                       ? planner->plan(builder, with_inputs(heads), rail)
                       : Tree{with_inputs(heads), double_binary(heads.size(), number % trees == 1)};

    const Range shard = collective.elements().share(number, shards);
    const Range part = collective.op == Operation::all_reduce ? shard : collective.block(0);
    Slicing slicing =
        in_chunks(part, chunking.chunk * chunking.channels / trees, slices_on_a_rail, collective);
    slicing.per_step = Slicing::whole;
    Channel channel{builder, {number, slicing, connection_slots * slices_on_a_rail}};
    run_rail(channel, collective, shard, std::move(between), std::move(inside));
  }
}

}  // namespace collsim
