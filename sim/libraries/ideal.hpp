#pragma once

#include <span>
#include <vector>

#include "sim/schedule/collective.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// The algorithms that `library: ideal` has for an operation, the simplest first.
std::vector<Algorithm> ideal_algorithms(Operation op);

/// The textbook schedule, with no software costs. Throws InvalidConfig if the algorithm does not
/// apply. Trees in the switches keep off the links that are `down`.
Schedule ideal_schedule(const Cluster& cluster, const Collective& collective, Algorithm algorithm,
                        std::span<const LinkId> down = {});

}  // namespace collsim
