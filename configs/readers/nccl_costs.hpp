#pragma once

#include "configs/values/field.hpp"
#include "sim/libraries/nccl/settings.hpp"

namespace collsim {

GpuCosts read_gpu_costs(const Field& field);
NetworkCosts read_network_costs(const Field& field);

const ErrorRanges& error_ranges();
ErrorRange read_error_range(const Field& field);

}  // namespace collsim
