// An ideal crossbar, with as many ports as there are NICs.

#include <utility>

#include "topologies/generators/builder.hpp"
#include "topologies/generators/generators.hpp"

namespace collsim {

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
