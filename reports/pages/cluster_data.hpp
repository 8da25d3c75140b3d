#pragma once

#include <map>
#include <set>
#include <vector>

#include "reports/json.hpp"
#include "reports/pages/page.hpp"
#include "topologies/bill.hpp"
#include "topologies/cluster.hpp"
#include "topologies/survey.hpp"

namespace collsim {

/// Of its nominal bandwidth.
struct FaultyLink {
  double share = 1;
  double share_at_times = 1;  // further
  double loss = 0;
};

/// What a run adds to the drawing of its cluster.
struct ClusterUse {
  std::vector<double> carried;  // bytes by link
  std::vector<double> loads;    // by link, of what a lasting fault leaves it
  std::set<VertexId> faulty_parts;
  std::map<LinkId, FaultyLink> faulty_links;
  std::vector<VertexId> apart;   // never folded with others
  std::vector<double> paused_s;  // by link
};

/// For web/cluster/drawing.js: `boxes`, and the `lines` between them. With a use, also the `links`
/// that are faulty or busiest.
Json::Object cluster_data(const Cluster& cluster, const ClusterUse& use);

Page topology_page(const Cluster& cluster, const Survey& parts, const Bill& bill);

}  // namespace collsim
