#pragma once

#include "sim/runtime/rivalry.hpp"

namespace collsim {

/// Merges the workers, groups and links that nothing tells apart under the `calls` model: no fault,
/// draw or route. That saves work and changes no time.
Folding fold_workers(const TrialSetup& setup, const CallRoutes& routes, const Rivalry& rivalry);

}  // namespace collsim
