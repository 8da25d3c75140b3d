#include "sim/libraries/algorithms/tree.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace collsim {
namespace {

template <class Rule>
Parents by_rule(std::uint32_t size, const Rule& parent_of) {
  Parents parents(size, no_parent);
  for (std::uint32_t at = 1; at < size; ++at) parents[at] = parent_of(at);
  return parents;
}

std::uint32_t lowest_bit(std::uint32_t number) { return number & (~number + 1); }

/// A tree as it is walked: parents before their children, each subtree in one run.
struct Descent {
  explicit Descent(const Parents& parents)
      : children{Jagged<std::uint32_t>::filed(parents.size(), [&](const auto& file) {
          for (std::uint32_t at = 0; at < parents.size(); ++at) {
            if (parents[at] != no_parent) file(parents[at], at);
          }
        })} {
    const auto root = std::ranges::find(parents, no_parent) - parents.begin();
    for (std::vector pending{static_cast<std::uint32_t>(root)}; !pending.empty();) {
      order.push_back(pending.back());
      pending.pop_back();
      pending.insert(pending.end(), children[order.back()].begin(), children[order.back()].end());
    }
  }

  Jagged<std::uint32_t> children;
  std::vector<std::uint32_t> order;
};

template <class SequenceOf, class Combine>
void send_up(Channel& channel, Tree& tree, const Descent& descent, const SequenceOf& sequence_of,
             const Combine& combine) {
  std::vector<Value> operands;
  for (const std::uint32_t at : descent.order | std::views::reverse) {
    Member& parent = tree.members[at];
    operands.assign(1, parent.holds);
    for (const std::uint32_t child : descent.children[at]) {
      if (tree.members[child].holds.kind == Value::Kind::nothing) continue;  // a childless switch
      operands.push_back(channel.send(tree.members[child], parent.who, sequence_of(child)));
    }
    parent.holds = combine(operands);
  }
}

/// Connections that carry the same elements alternate their messages. Others send one after
/// another.
void take_turns(ScheduleBuilder& builder, std::span<const ConnectionId> connections,
                bool same_elements) {
  for (std::size_t turn = 1; turn < connections.size(); ++turn) {
    if (same_elements) {
      builder.add_wait(connections[turn], {connections[turn - 1], 0, Until::left});
    } else {
      builder.follow(connections[turn], connections[turn - 1], Until::left);
    }
  }
  if (same_elements && connections.size() > 1) {
    builder.add_wait(connections.front(), {connections.back(), -1, Until::left});
  }
}

/// Whether a connection to oneself would spare many waits, as in a switch with many children.
bool wants_junction(std::size_t sources, std::size_t followers) {
  return sources * followers > 4 * (sources + followers);
}

template <class SequenceOf>
void send_down(Channel& channel, Tree& tree, const Descent& descent,
               const SequenceOf& sequence_of) {
  std::vector<ConnectionId> connections;
  for (const std::uint32_t at : descent.order) {
    const auto children = descent.children[at];
    if (children.empty()) continue;
    Member parent = tree.members[at];
    if (wants_junction(channel.builder().count_sources(parent.holds), children.size())) {
      parent.holds = channel.send(parent, parent.who, sequence_of(at));
    }
    connections.clear();
    for (const std::uint32_t position : children | std::views::reverse) {
      Member& child = tree.members[position];
      child.holds = channel.send(parent, child.who, sequence_of(position));
      connections.push_back(child.holds.index);
    }
    if (tree.in_turn)
      take_turns(channel.builder(), connections, sequence_of(at) == sequence_of(children[0]));
  }
}

}  // namespace

Parents star(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t /*at*/) { return 0U; });
}

Parents chain(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t at) { return at - 1; });
}

Parents binary_heap(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t at) { return (at - 1) / 2; });
}

Parents binomial(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t at) { return at - lowest_bit(at); });
}

// Sanders, Speck and Träff, "Two-tree algorithms for full bandwidth broadcast, reduction and
// scan", 2009, numbered as in NCCL's graph/trees.cc.
Parents double_binary(std::uint32_t size, bool second) {
  Parents first = by_rule(size, [&](std::uint32_t at) {
    const std::uint32_t below = at - lowest_bit(at);
    const std::uint32_t above = below | 2 * lowest_bit(at);
    return above < size ? above : below;
  });
  if (!second) return first;

  const auto relabel = [&](std::uint32_t at) {
    return size % 2 == 0 ? size - 1 - at : (at + 1) % size;
  };
  Parents parents(size, no_parent);
  for (std::uint32_t at = 1; at < size; ++at) parents[relabel(at)] = relabel(first[at]);
  return parents;
}

Parents rerooted(Parents parents, std::uint32_t root) {
  for (std::uint32_t at = root, below = no_parent; at != no_parent;) {
    below = std::exchange(at, std::exchange(parents[at], below));
  }
  return parents;
}

std::uint32_t height(const Parents& parents) {
  std::uint32_t farthest = 0;
  for (std::uint32_t above : parents) {
    std::uint32_t edges = 0;
    for (; above != no_parent; above = parents[above]) ++edges;
    farthest = std::max(farthest, edges);
  }
  return farthest;
}

std::size_t Tree::root_position() const {
  return std::ranges::find(parents, no_parent) - parents.begin();
}

std::vector<Member> from_root(const Collective& collective) {
  const Rank ranks = collective.rank_count();
  std::vector<Rank> order(ranks);
  for (Rank at = 0; at < ranks; ++at) order[at] = (collective.root + at) % ranks;
  return with_inputs(order);
}

Tree around_head(std::span<const Rank> ranks, Rank head) {
  Tree tree;
  tree.add({head, ScheduleBuilder::input(head)}, no_parent);
  for (const Rank rank : ranks) {
    if (rank != head) tree.add({rank, ScheduleBuilder::input(rank)}, 0);
  }
  return tree;
}

std::vector<ChunkSequence> subtree_sequences(Channel& channel, const Tree& tree,
                                             const Collective& collective) {
  const Descent descent{tree.parents};
  std::vector<Range> blocks;
  std::vector<ChunkSequence> sequences(tree.members.size(), {.steps = 0});
  for (const std::uint32_t at : descent.order | std::views::reverse) {
    if (channel.builder().is_rank(tree.members[at].who)) {
      blocks.push_back(collective.block(tree.members[at].who));
      ++sequences[at].steps;
    }
    sequences[at].first = static_cast<std::uint32_t>(blocks.size() - 1);
    if (tree.parents[at] != no_parent) sequences[tree.parents[at]].steps += sequences[at].steps;
  }
  const ChunkLayoutId chunk_layout = channel.chunk_layout(std::move(blocks));
  for (ChunkSequence& sequence : sequences) sequence.chunk_layout = chunk_layout;
  return sequences;
}

void tree_reduce(Channel& channel, Tree& tree, ChunkSequence sequence) {
  send_up(
      channel, tree, Descent{tree.parents}, [&](std::uint32_t /*at*/) { return sequence; },
      [&](std::span<const Value> operands) {
        const bool in_switch = operands.front().kind == Value::Kind::nothing;
        return channel.reduce(operands, in_switch ? tree.in_switches : Accumulator::element);
      });
}

void tree_broadcast(Channel& channel, Tree& tree, ChunkSequence sequence) {
  send_down(channel, tree, Descent{tree.parents}, [&](std::uint32_t /*at*/) { return sequence; });
}

void tree_gather(Channel& channel, Tree& tree, std::span<const ChunkSequence> subtrees) {
  send_up(
      channel, tree, Descent{tree.parents}, [&](std::uint32_t at) { return subtrees[at]; },
      [&](std::span<const Value> blocks) { return channel.any_of(blocks); });
}

void tree_scatter(Channel& channel, Tree& tree, std::span<const ChunkSequence> subtrees) {
  send_down(channel, tree, Descent{tree.parents}, [&](std::uint32_t at) { return subtrees[at]; });
}

void run_on_tree(Channel& channel, Tree tree, const Collective& collective,
                 ChunkSequence sequence) {
  const Operation op = collective.op;
  if (reduces(op)) tree_reduce(channel, tree, sequence);
  if (joins_blocks(op)) tree_gather(channel, tree, subtree_sequences(channel, tree, collective));
  if (op == Operation::reduce || op == Operation::gather) {
    channel.builder().deliver(tree.root().who, tree.root().holds);
    return;
  }
  if (splits_input(op)) {
    tree_scatter(channel, tree, subtree_sequences(channel, tree, collective));
  } else {
    tree_broadcast(channel, tree, sequence);
  }
  channel.deliver(tree.members);
}

void run_on_chain(Channel& channel, std::vector<Member> ring, const Collective& collective,
                  ChunkSequence sequence) {
  const bool to_the_root = reduces(collective.op) || joins_blocks(collective.op);
  if (to_the_root) std::reverse(ring.begin() + 1, ring.end());
  run_on_tree(channel, {std::move(ring), chain(collective.rank_count())}, collective, sequence);
}

}  // namespace collsim
