#pragma once

#include "sim/runtime/folding.hpp"
#include "sim/runtime/solo_runs.hpp"

namespace collsim {

/// Merges the workers, groups and links that nothing tells apart: no fault, draw or route. The
/// members of a group count as equal if they end its calls at nearly the same time, wherever they
/// stand in its ring or tree. The network must be at the start of the trial.
Folding fold_workers(const Plans& plans, Network& network, const Stragglers& stragglers,
                     const Draws& draws, SoloRuns& solo_runs);

}  // namespace collsim
