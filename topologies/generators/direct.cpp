// Networks without switches: each rail joins the nodes straight to each other.
#include <fmt/core.h>

#include <utility>
#include <vector>

#include "topologies/generators/builder.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

void join_on_every_rail(ClusterBuilder& builder, const Blueprint& blueprint, std::int64_t a,
                        std::int64_t b) {
  for (int rail = 0; rail < blueprint.node.nics; ++rail) {
    builder.join(builder.port(a, rail), builder.port(b, rail), blueprint.network->link);
  }
}

/// The three factors of `nodes` with the least sum, the largest first.
std::vector<int> nearest_cube(int nodes) {
  std::vector<int> best{nodes, 1, 1};
  for (int z = 1; z <= nodes / z / z; ++z) {
    if (nodes % z != 0) continue;
    for (int y = z; y <= nodes / z / y; ++y) {
      const int x = nodes / z / y;
      if (x * y * z == nodes && x + y + z < best[0] + best[1] + best[2]) best = {x, y, z};
    }
  }
  return best;
}

std::vector<int> torus_dimensions(const Blueprint& blueprint) {
  const std::vector<int>& given = blueprint.network->dimensions;
  if (given.empty()) return nearest_cube(static_cast<int>(blueprint.nodes));
  double places = 1;
  for (const int size : given) places *= size;
  if (places != static_cast<double>(blueprint.nodes)) {
    throw InvalidConfig{"cluster.network.dimensions",
                        fmt::format("a torus of these dimensions has {:.0f} nodes, not {}", places,
                                    blueprint.nodes),
                        "make their product the number of nodes, or leave them out"};
  }
  return given;
}

/// A ring of two is one cable, and a ring of one is none.
int cables_in_ring(int size) { return size > 2 ? size : size - 1; }

}  // namespace

Cluster build_torus(const Blueprint& blueprint, const ClusterLimits& limits) {
  const std::vector<int> dimensions = torus_dimensions(blueprint);
  double cables_per_rail = 0;
  for (const int size : dimensions) {
    cables_per_rail += static_cast<double>(blueprint.nodes) / size * cables_in_ring(size);
  }
  ClusterBuilder builder{blueprint, limits, cables_per_rail * blueprint.node.nics};

  std::int64_t stride = 1;
  for (const int size : dimensions) {
    for (std::int64_t node = 0; node < blueprint.nodes; ++node) {
      const std::int64_t position = node / stride % size;
      if (position >= cables_in_ring(size)) continue;
      const std::int64_t next = node + ((position + 1) % size - position) * stride;
      join_on_every_rail(builder, blueprint, node, next);
    }
    stride *= size;
  }
  return std::move(builder).finish();
}

Cluster build_full_mesh(const Blueprint& blueprint, const ClusterLimits& limits) {
  const auto nodes = static_cast<double>(blueprint.nodes);
  ClusterBuilder builder{blueprint, limits, nodes * (nodes - 1) / 2 * blueprint.node.nics};
  for (std::int64_t a = 0; a < blueprint.nodes; ++a) {
    for (std::int64_t b = a + 1; b < blueprint.nodes; ++b) {
      join_on_every_rail(builder, blueprint, a, b);
    }
  }
  return std::move(builder).finish();
}

// An ideal crossbar, with as many ports as there are NICs.

Cluster build_single_switch(const Blueprint& blueprint, const ClusterLimits& limits) {
  const int rails = blueprint.node.nics;
  ClusterBuilder builder{blueprint, limits, static_cast<double>(blueprint.nodes) * rails};
  const VertexId leaf = builder.add_switch(Role::leaf);
  for (std::int64_t node = 0; node < blueprint.nodes; ++node) {
    for (int rail = 0; rail < rails; ++rail) builder.plug_nic(node, rail, leaf);
  }
  return std::move(builder).finish();
}

}  // namespace collsim
