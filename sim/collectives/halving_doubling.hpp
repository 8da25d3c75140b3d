#pragma once

#include "sim/collectives/collective.hpp"
#include "sim/schedule/channel.hpp"

namespace collsim {

/// All-reduce, reduce-scatter or all-gather in log2 N rounds of exchanges between pairs.
void halving_doubling(Channel& channel, const Collective& collective);

}  // namespace collsim
