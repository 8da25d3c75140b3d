#pragma once

#include <memory>

#include "api/sweeps/communicator.hpp"

namespace collsim {

/// Loads and starts MPI under a launcher of several processes. Null otherwise.
std::unique_ptr<Communicator> join_launched_processes();

}  // namespace collsim
