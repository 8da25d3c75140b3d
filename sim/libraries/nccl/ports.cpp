#include "sim/libraries/nccl/ports.hpp"

#include <algorithm>

namespace collsim {

std::vector<GpuPorts> gpu_ports(const Cluster& cluster) {
  std::vector<GpuPorts> ports(cluster.vertices.size());
  for (VertexId vertex = 0; vertex < ports.size(); ++vertex) ports[vertex].nic = vertex;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const auto& [a, b, medium, spec] = cluster.cable_of(link);
    GpuPorts& own = ports[cluster.source(link)];
    const VertexId other = cluster.target(link);
    if (medium == Medium::pcie) {
      own.nic = other;
    } else if (medium == Medium::network) {
      ++own.nics;
      own.network = own.network + spec.bandwidth;
      own.network_latency = spec.latency;
    } else if (cluster.is_gpu(other)) {
      own.nvlink = std::max(own.nvlink, spec.bandwidth);
    } else {
      own.nvswitch = other;
      own.nvlink = own.nvlink + spec.bandwidth;
    }
  }
  for (VertexId gpu = 0; gpu < cluster.gpus(); ++gpu) {
    const GpuPorts& nic = ports[ports[gpu].nic];
    ports[gpu].nics = nic.nics;
    ports[gpu].network = nic.network;
    ports[gpu].network_latency = nic.network_latency;
  }
  ports.resize(cluster.gpus());
  return ports;
}

}  // namespace collsim
