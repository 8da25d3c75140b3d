#pragma once

#include <vector>

#include "sim/runtime/call_routes.hpp"

namespace collsim {

/// By link: whether calls could ever want more of it than it has. No other link holds any call up,
/// so leaving them out of the sharing changes no time.
std::vector<bool> contested_links(const TrialSetup& setup, const CallRoutes& routes);

}  // namespace collsim
