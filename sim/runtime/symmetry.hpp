#pragma once

#include "sim/runtime/call_routes.hpp"

namespace collsim {

/// Merges the workers, groups and links that nothing tells apart under the `calls` model: no fault,
/// draw or route. That saves work and changes no time. `contested` is by link.
Folding fold_workers(const TrialSetup& setup, const CallRoutes& routes,
                     const std::vector<bool>& contested);

}  // namespace collsim
