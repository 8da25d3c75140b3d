#pragma once

#include "sim/schedule/channel.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// All-reduce, reduce-scatter or all-gather in log2 N rounds of exchanges between pairs.
void halving_doubling(Channel& channel, const Collective& collective);

}  // namespace collsim
