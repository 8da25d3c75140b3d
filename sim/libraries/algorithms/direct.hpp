#pragma once

#include "sim/schedule/channel.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// All-to-all, all-gather or reduce-scatter: every rank sends to every peer at once.
void to_all_at_once(Channel& channel, const Collective& collective);

/// The same messages, one at a time: in round k a rank sends to the rank k ahead of it and
/// receives from the one k behind, and it goes on when both are done.
void pairwise(Channel& channel, const Collective& collective);

/// Each rank sends its buffer to the next.
void send_to_next(Channel& channel, const Collective& collective);

/// A reduce-scatter and then an all-gather, each with every peer at once, as in ASTRA-sim.
void direct_all_reduce(Channel& channel, const Collective& collective);

/// Whether it may be bundled, and has too many pairs to keep each.
inline bool is_wide_all_to_all(const Collective& collective) {
  constexpr Rank most_unbundled_ranks = 1024;
  return collective.may_bundle && collective.op == Operation::all_to_all &&
         collective.rank_count() > most_unbundled_ranks;
}

/// An all-to-all in which every rank sends to every other at once. Of the a * b pairs between two
/// leaves with a and b ranks it keeps at most a + b, each with as many copies as leave every rank's
/// and every leaf's load as it was.
void bundled_all_to_all(Channel& channel, const Cluster& cluster, const Collective& collective);

}  // namespace collsim
