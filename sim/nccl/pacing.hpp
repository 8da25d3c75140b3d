#pragma once

#include "sim/nccl/tariff.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// The shares of the links' nominal rates that NCCL reaches.
Efficiency link_efficiency(const NcclSettings& settings, const GpuPorts& ports);

/// Sends each stream out through its NIC, and gives it its latency and the ceiling on its rate.
void pace(Schedule& schedule, const Tariff& tariff, const Call& call);

}  // namespace collsim
