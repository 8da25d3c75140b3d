#pragma once

#include <optional>

#include "configs/values/field.hpp"
#include "kernels/element.hpp"
#include "sim/workloads/training/gpu_compute.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// How fast a GPU computes in `type`, from the `gpu:` of `owner` and the cluster's model. None
/// where neither names a model.
std::optional<GpuCompute> read_gpu_compute(const Section& owner, const Cluster& cluster,
                                           DataType type);

}  // namespace collsim
