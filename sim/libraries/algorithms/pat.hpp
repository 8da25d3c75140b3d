#pragma once

#include "sim/schedule/channel.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// Whether a step's blocks travel as one message. Apart they take as long, but are N squared.
inline bool coalesces_pat(const Collective& collective) {
  constexpr Rank most_ranks_block_by_block = 64;
  return collective.may_bundle && collective.rank_count() > most_ranks_block_by_block;
}

/// An all-gather or a reduce-scatter, in log2 N steps and with the bytes of a ring.
void parallel_aggregated_trees(Channel& channel, const Collective& collective);

}  // namespace collsim
