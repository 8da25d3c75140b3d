// With G ranks an island and M islands, a rank moves 2S(G-1)/G inside and 2S(M-1)/(GM) on its rail.
// Cho, Finkler, Kung and Hunter, "BlueConnect", 2019.

#include "sim/libraries/algorithms/hierarchical.hpp"

#include <utility>
#include <vector>

#include "sim/libraries/algorithms/ring.hpp"
#include "sim/libraries/algorithms/tree.hpp"

namespace collsim {
namespace {

void along_rail(Channel& channel, const Collective& collective, std::span<const Island> islands,
                std::size_t rail) {
  const Operation op = collective.op;
  const auto count = static_cast<std::uint32_t>(islands.size());
  const Range shard = collective.elements().share(rail, islands.front().heads.size());
  std::vector<Range> parts = shard.shares(count);
  if (op != Operation::all_reduce) {
    for (std::uint32_t at = 0; at < count; ++at)
      parts[at] = collective.block(islands[at].heads[rail]);
  }
  const ChunkLayoutId chunk_layout = channel.chunk_layout(std::move(parts));
  const ChunkSequence whole_shard = channel.sequence_over(shard);
  // Blocks travel inside in the order in which the ring takes or brings them.
  const auto inside = [&](std::uint32_t at) {
    if (op == Operation::all_reduce) return whole_shard;
    return ChunkSequence{chunk_layout, reduces(op) ? (at + count - 1) % count : at, count};
  };

  std::vector<Tree> trees;
  std::vector<Member> ring;
  for (std::uint32_t at = 0; at < count; ++at) {
    Tree& tree = trees.emplace_back(around_head(islands[at].ranks, islands[at].heads[rail]));
    if (reduces(op)) tree_reduce(channel, tree, inside(at));
    ring.push_back(tree.root());
  }
  go_round(channel, ring, op, chunk_layout);
  for (std::uint32_t at = 0; at < count; ++at) {
    Tree& tree = trees[at];
    tree.members.front() = ring[at];
    if (op == Operation::reduce_scatter) {
      tree.members.resize(1);
    } else {
      tree_broadcast(channel, tree, inside(at));
    }
    channel.deliver(tree.members);
  }
}

}  // namespace

void hierarchical(ScheduleBuilder& builder, Slicing slicing, const Collective& collective,
                  std::span<const Island> islands) {
  const std::size_t rails = islands.front().heads.size();
  builder.expect_connections(2 * std::int64_t{collective.rank_count()} * rails);
  for (std::uint32_t rail = 0; rail < rails; ++rail) {
    Channel channel{builder, {.number = rail, .slicing = slicing}};
    along_rail(channel, collective, islands, rail);
  }
}

}  // namespace collsim
