#include "sim/libraries/nccl/channels.hpp"

#include <algorithm>
#include <optional>

#include "sim/libraries/algorithms/ring.hpp"
#include "sim/libraries/algorithms/sharp.hpp"
#include "sim/libraries/algorithms/tree.hpp"

namespace collsim {
namespace {

constexpr Bytes smallest_slice = 32_KiB;

/// A GPU passes data on while it still receives it. Long pipelines hide that; in one of few
/// chunks, finer messages stand for it.
ChannelSettings pipeline(std::uint32_t number, Range share, Protocol protocol, Chunking chunking,
                         const Collective& collective) {
  // With flags in the data, it is passed on sooner than after a fence.
  const std::int64_t fewest_messages = protocol == Protocol::simple ? 4 : 8;
  const Bytes size = Bytes{width_of(collective.type)} * share.size();
  const Bytes finest = protocol == Protocol::simple ? smallest_slice : 8_KiB;
  const Bytes message = std::min(chunking.chunk, std::max(size / fewest_messages, finest));
  const auto window =
      connection_slots * std::min(chunking.chunk.count / message.count, fewest_messages);
  return {number, in_chunks(share, message, 1, collective), static_cast<std::int32_t>(window)};
}

void rooted_ring(ScheduleBuilder& builder, std::uint32_t number, Protocol protocol,
                 Chunking chunking, const Call& call) {
  const Collective& collective = call.collective;
  const Range share = collective.elements().share(number, chunking.channels);
  std::vector<Rank> order = call.layout.ring(number);
  std::ranges::rotate(order, std::ranges::find(order, collective.root));
  Channel channel{builder, pipeline(number, share, protocol, chunking, collective)};
  run_on_chain(channel, with_inputs(order), collective, channel.sequence_over(share));
}

void whole_ring(ScheduleBuilder& builder, std::uint32_t number, Protocol protocol,
                Chunking chunking, const Call& call) {
  const Collective& collective = call.collective;
  std::vector<Member> ring = with_inputs(call.layout.ring(number));
  std::vector<Range> parts =
      collective.elements().share(number, chunking.channels).shares(std::ssize(ring));
  if (collective.op != Operation::all_reduce) {
    for (std::size_t at = 0; at < ring.size(); ++at) {
      parts[at] = collective.block(ring[at].who).share(number, chunking.channels);
    }
  }
  // Simple sends a chunk as two slices, each of two slots.
  const Range longest = std::ranges::max(parts, {}, &Range::size);
  const Bytes chunk = std::min(chunking.chunk, Bytes{width_of(collective.type)} * longest.size());
  const bool simple = protocol == Protocol::simple;
  const std::int64_t slices = simple && chunk > smallest_slice ? 2 : 1;
  Channel channel{builder,
                  {number, in_chunks(longest, chunking.chunk, slices, collective),
                   simple ? connection_slots / 2 : connection_slots}};
  go_round(channel, ring, collective.op, channel.chunk_layout(std::move(parts)));
  channel.deliver(ring);
}

/// The islands' first GPUs come first, so that they have the positions of the tree between them.
Tree chains_under(const Parents& between, std::uint32_t number, const Layout& layout) {
  Tree tree{.members = std::vector<Member>(layout.nodes()), .parents = between};
  for (std::uint32_t island = 0; island < layout.nodes(); ++island) {
    const std::vector<Member> chain = with_inputs(layout.chain(island, number));
    tree.members[island] = chain.front();
    std::uint32_t above = island;
    for (std::size_t at = 1; at < chain.size(); ++at) above = tree.add(chain[at], above);
  }
  return tree;
}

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

void ring_channels(ScheduleBuilder& builder, Protocol protocol, Chunking chunking,
                   const Call& call) {
  builder.expect_connections(std::int64_t{call.collective.rank_count()} * chunking.channels);
  for (std::uint32_t number = 0; number < chunking.channels; ++number) {
    if (has_root(call.collective.op)) {
      rooted_ring(builder, number, protocol, chunking, call);
    } else {
      whole_ring(builder, number, protocol, chunking, call);
    }
  }
}

void tree_channels(ScheduleBuilder& builder, Protocol protocol, Chunking chunking,
                   const Call& call) {
  const auto& [cluster, settings, layout, collective, down] = call;
  builder.expect_connections(2 * std::int64_t{collective.rank_count()} * chunking.channels);
  for (std::uint32_t number = 0; number < chunking.channels; ++number) {
    const bool second = 2 * number >= layout.channels;
    const Range share = collective.elements().share(number, chunking.channels);
    Channel channel{builder, pipeline(number, share, protocol, chunking, collective)};
    run_on_tree(channel, chains_under(double_binary(layout.nodes(), second), number, layout),
                collective, channel.sequence_over(share));
  }
}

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
