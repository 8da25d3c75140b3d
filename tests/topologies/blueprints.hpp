#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "topologies/blueprint.hpp"

namespace collsim::blueprints {

/// Nodes of one GPU and one 50 GB/s NIC.
inline Blueprint plain(NetworkType type, std::int64_t nodes, int switch_ports = 64) {
  return {.nodes = nodes,
          .network = NetworkSpec{
              .type = type, .link = {.bandwidth = 50_GBps}, .switch_ports = switch_ports}};
}

/// Nodes of eight GPUs and eight NICs, with a DGX H100's speeds.
inline Blueprint dgx(NetworkType type, std::int64_t nodes, int switch_ports = 64) {
  Blueprint blueprint = plain(type, nodes, switch_ports);
  blueprint.node = {.gpus = 8, .nics = 8, .nvlink = {.bandwidth = 450_GBps}};
  return blueprint;
}

inline VertexId vertex_named(const Cluster& cluster, std::string_view name) {
  const auto found = std::ranges::find(cluster.vertices, name, &Vertex::name);
  if (found == cluster.vertices.end()) throw std::out_of_range{std::string{name}};
  return static_cast<VertexId>(found - cluster.vertices.begin());
}

inline std::int64_t cables_between(const Cluster& cluster, std::string_view first,
                                   std::string_view second) {
  const VertexId a = vertex_named(cluster, first);
  const VertexId b = vertex_named(cluster, second);
  return std::ranges::count_if(cluster.cables, [&](const Cable& cable) {
    return std::minmax(cable.a, cable.b) == std::minmax(a, b);
  });
}

}  // namespace collsim::blueprints
