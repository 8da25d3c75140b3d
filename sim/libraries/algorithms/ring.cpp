// Patarasuk and Yuan, "Bandwidth optimal all-reduce algorithms for clusters of workstations", 2009.
// A lap takes N-1 steps of S/N, in which a member passes on what it has just received.
#include "sim/libraries/algorithms/ring.hpp"

#include <utility>
#include <vector>

#include "sim/libraries/algorithms/tree.hpp"

namespace collsim {
namespace {

struct Neighbours {
  ConnectionId in = 0;
  ConnectionId out = 0;

  [[nodiscard]] Value first_lap() const { return {in, Value::Kind::first_lap}; }
  [[nodiscard]] Value second_lap() const { return {in, Value::Kind::second_lap}; }
};

/// Opens a connection from each member to the next, on which member p begins with part p -
/// `behind`, and then lets each member say what it sends.
template <class Fill>
void circle(Channel& channel, std::span<Member> ring, ChunkLayoutId parts, std::uint32_t laps,
            std::uint32_t behind, const Fill& fill) {
  const auto size = static_cast<std::uint32_t>(ring.size());
  if (size == 1) return;
  std::vector<ConnectionId> connections;
  for (std::uint32_t at = 0; at < size; ++at) {
    const ChunkSequence sequence{parts, (at + size - behind) % size, laps * (size - 1)};
    connections.push_back(channel.open(ring[at].who, ring[(at + 1) % size].who, sequence));
  }
  for (std::uint32_t at = 0; at < size; ++at) {
    fill(ring[at].holds,
         Neighbours{.in = connections[(at + size - 1) % size], .out = connections[at]});
  }
}

// With G ranks an island and M islands, a rank moves 2S(G-1)/G inside and 2S(M-1)/(GM) on its rail.
// Cho, Finkler, Kung and Hunter, "BlueConnect", 2019.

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

void ring_reduce_scatter(Channel& channel, std::span<Member> ring, ChunkLayoutId parts) {
  circle(channel, ring, parts, 1, 1, [&](Value& holds, Neighbours connections) {
    const Value sum = channel.reduce(connections.first_lap(), holds);
    channel.load(connections.out, channel.any_of(sum, holds));
    holds = sum;
  });
}

void ring_all_gather(Channel& channel, std::span<Member> ring, ChunkLayoutId parts) {
  circle(channel, ring, parts, 1, 0, [&](Value& holds, Neighbours connections) {
    holds = channel.any_of(connections.first_lap(), holds);
    channel.load(connections.out, holds);
  });
}

void ring_all_reduce(Channel& channel, std::span<Member> ring, ChunkLayoutId parts) {
  circle(channel, ring, parts, 2, 1, [&](Value& holds, Neighbours connections) {
    const Value sum = channel.reduce(connections.first_lap(), holds);
    const Value result = channel.any_of(connections.second_lap(), sum);
    channel.load(connections.out, channel.any_of(sum, holds), result);
    holds = result;
  });
}

void go_round(Channel& channel, std::span<Member> ring, Operation op, ChunkLayoutId parts) {
  if (op == Operation::all_reduce) ring_all_reduce(channel, ring, parts);
  if (op == Operation::reduce_scatter) ring_reduce_scatter(channel, ring, parts);
  if (op == Operation::all_gather) ring_all_gather(channel, ring, parts);
}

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
