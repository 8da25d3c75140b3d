#include "configs/readers/cluster_reader.hpp"

#include <array>

#include "configs/readers/blueprint_reader.hpp"
#include "configs/readers/drawn_cluster.hpp"
#include "configs/readers/sharp_reader.hpp"

namespace collsim {
namespace {

Routing read_routing(const Field& field) {
  static constexpr auto names = std::to_array<std::string_view>({"ecmp", "adaptive"});
  return read_choice<Routing>(field, names);
}

}  // namespace

Cluster read_cluster(const Field& field, Reading& reading) {
  const Section section{field,
                        {"gpus", "switches", "links", "nodes", "node", "nodes_per_nvlink_domain",
                         "network", "sharp", "routing"}};
  auto routing = Routing::ecmp;
  section.read("routing", routing, read_routing);

  if (section.has("nodes") || !(section.has("gpus") || section.has("links"))) {
    section.forbid({"gpus", "switches", "links"}, "a generated cluster",
                   "draw a cluster with gpus, switches and links, or generate one with nodes");
    section.forbid({"sharp"}, "a generated cluster", "put it under 'network'");
    auto blueprint = read_blueprint(section, reading);
    blueprint.routing = routing;
    return build_cluster(blueprint, reading.limits.cluster);
  }
  section.forbid({"node", "nodes_per_nvlink_domain", "network"}, "a drawn cluster",
                 "draw a cluster with gpus, switches and links, or generate one with nodes");
  auto cluster = read_drawn_cluster(section, reading.limits.cluster);
  cluster.routing = routing;
  section.read("sharp", cluster.sharp, read_sharp_spec);
  return cluster;
}

}  // namespace collsim
