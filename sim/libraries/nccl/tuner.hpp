#pragma once

#include "sim/libraries/nccl/offer.hpp"

namespace collsim {

/// How long NCCL's tuner believes that a collective will take. The least belief wins.
Seconds tuner_estimate(Algorithm algorithm, Protocol protocol, const Call& call);

}  // namespace collsim
