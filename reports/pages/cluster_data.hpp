#pragma once

#include <set>
#include <vector>

#include "reports/json.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// What a run adds to the drawing of its cluster.
struct ClusterUse {
  std::vector<double> carried;  // bytes by link
  std::vector<double> loads;    // by link
  std::set<VertexId> faulty_parts;
  std::set<LinkId> faulty_links;
  std::vector<VertexId> apart;  // never folded with others
};

/// For web/cluster/drawing.js: `boxes`, and the `lines` between them. With a use, also the `links`
/// that are faulty or busiest.
Json::Object cluster_data(const Cluster& cluster, const ClusterUse& use = {});

}  // namespace collsim
