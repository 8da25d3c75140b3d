#include "configs/readers/cluster_reader.hpp"

#include <algorithm>
#include <array>

#include "configs/keys/keys.hpp"
#include "configs/readers/blueprint_reader.hpp"
#include "configs/readers/explicit_cluster.hpp"
#include "configs/values/names.hpp"

namespace collsim {
namespace {

Routing read_routing(const Field& field) {
  return read_choice<Routing>(field, keys::routing_names);
}

}  // namespace

Cluster read_cluster(const Field& field, ParseContext& context) {
  const Section section{field, keys::cluster};
  auto routing = Routing::ecmp;
  section.read("routing", routing, read_routing);
  bool fails_over = false;
  section.read("failover", fails_over, read_boolean);

  if (section.has("nodes") ||
      !(section.has("gpus") || section.has("hosts") || section.has("links"))) {
    section.forbid({"gpus", "hosts", "nvlink_domains", "switches", "links"}, "a generated cluster",
                   "draw a cluster with gpus, switches and links, or generate one with nodes");
    section.forbid({"sharp", "transport"}, "a generated cluster", "put it under 'network'");
    auto blueprint = read_blueprint(section, context);
    blueprint.routing = routing;
    Cluster cluster = build_cluster(blueprint, context.limits.cluster);
    cluster.fails_over = fails_over;
    if (blueprint.network)
      cluster.network = keys::network_type_names.at(std::size_t(blueprint.network->type));
    warn_of_absent_parts(section, blueprint, context);
    return cluster;
  }
  section.forbid({"network", "sites"}, "an explicit cluster",
                 "draw a cluster with gpus, switches and links, or generate one with nodes");
  if (!section.has("hosts")) {
    section.forbid({"node", "nodes_per_nvlink_domain", "nvlink_domains"}, "an explicit cluster",
                   "name 'hosts' in place of 'gpus', and each is such a node");
  }
  auto cluster = read_explicit_cluster(section, context.limits.cluster);
  cluster.routing = routing;
  cluster.fails_over = fails_over;
  section.read("transport", cluster.transport, read_transport);
  if (const auto sharp = section.find("sharp"))
    keys::sharp.fill({*sharp, keys::sharp}, cluster.sharp);
  if (std::ranges::none_of(cluster.vertices, &Vertex::reduces))
    context.warn_unused(section, "sharp", "where no switch has 'sharp: true'");
  return cluster;
}

}  // namespace collsim
