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

}  // namespace collsim
