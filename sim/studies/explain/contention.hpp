#pragma once

#include "sim/runtime/simulation.hpp"
#include "sim/studies/explain/blame.hpp"

namespace collsim {

/// On the routes with which a trial starts.
Contention find_contention(const Simulation& simulation, const Draws& draws);

}  // namespace collsim
