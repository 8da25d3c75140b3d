#pragma once

#include <memory>

#include "sim/libraries/library.hpp"

namespace collsim {

/// The algorithms that `library: ideal` has for an operation, the simplest first.
std::vector<Algorithm> ideal_algorithms(Operation op);

/// The textbook schedules, with no software costs. The cluster must outlive it.
std::unique_ptr<Library> ideal_library(const Cluster& cluster);

}  // namespace collsim
