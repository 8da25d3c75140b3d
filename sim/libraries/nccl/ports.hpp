#pragma once

#include <optional>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

/// All that NCCL sees of the hardware around one GPU. It never sees the switch fabric.
struct GpuPorts {
  std::optional<VertexId> nvswitch;
  Bandwidth nvlink;  // nominal: to the switch, or in a mesh to one peer
  VertexId nic = 0;  // the GPU itself, or the NIC that it shares
  std::uint32_t nics = 0;
  Bandwidth network;  // nominal, of all those NICs
  Duration network_latency{};
};

/// By GPU.
std::vector<GpuPorts> gpu_ports(const Cluster& cluster);

}  // namespace collsim
