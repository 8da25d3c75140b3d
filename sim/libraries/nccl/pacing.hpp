#pragma once

#include "sim/libraries/nccl/cost_model.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// The shares of the links' nominal rates that NCCL reaches.
Efficiency link_efficiency(const NcclSettings& settings, const GpuPorts& ports);

/// Sends each connection out through its NIC, and gives it its latency and the ceiling on its rate.
void pace(Schedule& schedule, const CostModel& cost_model, const Call& call);

}  // namespace collsim
