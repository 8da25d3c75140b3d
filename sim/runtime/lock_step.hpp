#pragma once

#include "sim/runtime/folding.hpp"
#include "sim/runtime/solo_runs.hpp"

namespace collsim {

/// Merges the workers that run the same program, whatever their routes. Each
/// class of groups then goes at the pace of its slowest member, and loads the links of them all.
/// The network must never change.
Folding fold_in_lock_step(const Plans& plans, Network& network, const Stragglers& stragglers,
                          SoloRuns& solo_runs);

}  // namespace collsim
