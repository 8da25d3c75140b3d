#pragma once

#include <cstdint>
#include <vector>

#include "sim/collectives/collective.hpp"
#include "sim/collectives/tree_shapes.hpp"
#include "sim/schedule/channel.hpp"

namespace collsim {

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
  [[nodiscard]] const Member& root() const;
};

/// The root ends with the reduction of what all hold.
void tree_reduce(Channel& channel, Tree& tree, Walk walk);
/// All end with what the root holds.
void tree_broadcast(Channel& channel, Tree& tree, Walk walk);
/// The root ends with every rank's block.
void tree_gather(Channel& channel, Tree& tree, const Collective& collective);
/// Every rank ends with its block of what the root holds.
void tree_scatter(Channel& channel, Tree& tree, const Collective& collective);

/// Carries out any operation but all-to-all and send-receive on a tree of ranks holding their
/// inputs, and delivers the results. Where the operation has a root, it is the tree's.
void run_on_tree(Channel& channel, Tree tree, const Collective& collective, Walk walk);

}  // namespace collsim
