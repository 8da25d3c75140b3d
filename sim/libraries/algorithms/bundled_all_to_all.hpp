#pragma once

#include "sim/schedule/channel.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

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
