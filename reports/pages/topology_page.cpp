#include "reports/pages/topology_page.hpp"

#include <fmt/core.h>

#include "reports/pages/cluster_data.hpp"
#include "reports/summary.hpp"
#include "reports/topology_report.hpp"

namespace collsim {

Page topology_page(const Cluster& cluster, const Survey& parts, const Bill& bill) {
  std::string finding = fmt::format("It takes {} and {} to join {}",
                                    counted(parts.switches(), "network switch", "network switches"),
                                    counted(parts.cables, "cable"), counted(parts.gpus, "GPU"));
  if (parts.bisection) {
    finding += fmt::format(", half of which can send {} to the rest", to_text(*parts.bisection));
  }
  return {.script = "cluster/topology.js",
          .title = cluster_in_brief(cluster),
          .finding = finding + '.',
          .data = {{"topology", topology_json(cluster, parts, bill)},
                   {"cluster", cluster_data(cluster)}}};
}

}  // namespace collsim
