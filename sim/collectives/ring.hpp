#pragma once

#include <span>

#include "sim/collectives/collective.hpp"
#include "sim/schedule/channel.hpp"

namespace collsim {

// Each member sends to the next. `parts` has one part for each member, in the ring's order, and
// is a cargo of the channel.

/// Member p ends with part p, reduced.
void ring_reduce_scatter(Channel& channel, std::span<Member> ring, CargoId parts);
/// Member p starts with part p, and ends with all.
void ring_all_gather(Channel& channel, std::span<Member> ring, CargoId parts);
/// A lap of reduce-scatter, then a lap of all-gather.
void ring_all_reduce(Channel& channel, std::span<Member> ring, CargoId parts);

/// Carries out whichever of the three `op` is.
void go_round(Channel& channel, std::span<Member> ring, Operation op, CargoId parts);

}  // namespace collsim
