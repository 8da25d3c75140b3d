#pragma once

#include "sim/studies/blame.hpp"
#include "sim/studies/simulation.hpp"

namespace collsim {

/// On the routes with which a trial starts.
Contention find_contention(const Simulation& simulation, const Draws& draws);

}  // namespace collsim
