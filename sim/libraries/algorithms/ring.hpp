#pragma once

#include <span>

#include "sim/libraries/algorithms/islands.hpp"
#include "sim/schedule/channel.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

// Each member sends to the next. `parts` has one part for each member, in the ring's order, and
// is a layout of the channel.

/// Member p ends with part p, reduced.
void ring_reduce_scatter(Channel& channel, std::span<Member> ring, ChunkLayoutId parts);
/// Member p starts with part p, and ends with all.
void ring_all_gather(Channel& channel, std::span<Member> ring, ChunkLayoutId parts);
/// A lap of reduce-scatter, then a lap of all-gather.
void ring_all_reduce(Channel& channel, std::span<Member> ring, ChunkLayoutId parts);

/// Carries out whichever of the three `op` is.
void go_round(Channel& channel, std::span<Member> ring, Operation op, ChunkLayoutId parts);

/// All-reduce, reduce-scatter or all-gather: directly inside each island, and by a ring along each
/// rail. A rail is a channel. The last two operations need a head for every rank.
void hierarchical(ScheduleBuilder& builder, Slicing slicing, const Collective& collective,
                  std::span<const Island> islands);

}  // namespace collsim
