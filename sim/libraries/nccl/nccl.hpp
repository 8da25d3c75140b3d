#pragma once

#include <memory>

#include "sim/libraries/library.hpp"

namespace collsim {

struct NcclSettings;

/// NCCL's tuner, schedules and costs. Both arguments must outlive it.
std::unique_ptr<Library> nccl_library(const Cluster& cluster, const NcclSettings& settings);

}  // namespace collsim
