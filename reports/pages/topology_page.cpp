#include "reports/pages/topology_page.hpp"

#include "reports/pages/cluster_data.hpp"
#include "reports/summary.hpp"
#include "reports/topology_report.hpp"

namespace collsim {

Page topology_page(const Cluster& cluster, const Survey& parts, const Bill& bill) {
  return {.script = "cluster/topology.js",
          .title = cluster_in_brief(cluster),
          .data = {{"topology", topology_json(cluster, parts, bill)},
                   {"cluster", cluster_data(cluster)}}};
}

}  // namespace collsim
