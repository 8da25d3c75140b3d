#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "sim/schedule/channel.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// Each position's parent.
using Parents = std::vector<std::uint32_t>;
inline constexpr std::uint32_t no_parent = std::numeric_limits<std::uint32_t>::max();

// Position 0 is the root of these four.
Parents star(std::uint32_t size);
Parents chain(std::uint32_t size);
/// The children of i are 2i+1 and 2i+2.
Parents binary_heap(std::uint32_t size);
/// The parent of i is i without its lowest set bit.
Parents binomial(std::uint32_t size);

/// One of NCCL's two binary trees. An inner position of either is a leaf of the other.
Parents double_binary(std::uint32_t size, bool second);

/// The same edges, hung from another position.
Parents rerooted(Parents parents, std::uint32_t root);

/// The edges between the root and the farthest position.
std::uint32_t height(const Parents& parents);

/// Ranks and switches under one root. A switch holds nothing to begin with.
struct Tree {
  std::vector<Member> members;
  Parents parents;
  /// Whether a parent serves its children one after another, the last first, and not at once.
  bool in_turn = false;
  Accumulator in_switches = Accumulator::element;

  /// Returns the new member's position.
  std::uint32_t add(Member member, std::uint32_t parent) {
    members.push_back(member);
    parents.push_back(parent);
    return static_cast<std::uint32_t>(members.size() - 1);
  }
  [[nodiscard]] std::size_t root_position() const;
  [[nodiscard]] const Member& root() const { return members[root_position()]; }
};

/// All ranks with their inputs, counted from the root.
std::vector<Member> from_root(const Collective& collective);

/// `head` above the other ranks, all with their inputs.
Tree around_head(std::span<const Rank> ranks, Rank head);

/// The root ends with the reduction of what all hold.
void tree_reduce(Channel& channel, Tree& tree, ChunkSequence sequence);
/// All end with what the root holds.
void tree_broadcast(Channel& channel, Tree& tree, ChunkSequence sequence);
/// For each position, a sequence over the blocks of the ranks in its subtree.
std::vector<ChunkSequence> subtree_sequences(Channel& channel, const Tree& tree,
                                             const Collective& collective);

/// The root ends with every rank's block.
void tree_gather(Channel& channel, Tree& tree, std::span<const ChunkSequence> subtrees);

/// Every rank ends with its block of what the root holds.
void tree_scatter(Channel& channel, Tree& tree, std::span<const ChunkSequence> subtrees);

/// Carries out any operation but all-to-all and send-receive on a tree of ranks holding their
/// inputs, and delivers the results. Where the operation has a root, it is the tree's.
void run_on_tree(Channel& channel, Tree tree, const Collective& collective, ChunkSequence sequence);

/// The same for an operation with a root, along a ring that starts there. Data moves to the next
/// member, also on its way to the root.
void run_on_chain(Channel& channel, std::vector<Member> ring, const Collective& collective,
                  ChunkSequence sequence);

}  // namespace collsim
