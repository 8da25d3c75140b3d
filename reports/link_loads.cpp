#include "reports/link_loads.hpp"

#include <fmt/core.h>

#include "reports/csv_text.hpp"
#include "reports/topology_report.hpp"

namespace collsim {

std::vector<double> link_loads(const Cluster& cluster, const RunResult& result) {
  std::vector<double> loads(cluster.links());
  if (result.time == Seconds{}) return loads;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const Bandwidth rate{result.details->carried[link] / result.time.count()};
    loads[link] = rate / cluster.cable_of(link).spec.bandwidth;
  }
  return loads;
}

std::string links_csv(const Cluster& cluster, const RunResult& result) {
  const std::vector<double> loads = link_loads(cluster, result);
  std::string table = "from,to,medium,bandwidth_bytes_per_s,bytes,utilization\n";
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const Cable& cable = cluster.cable_of(link);
    table += fmt::format(
        "{},{},{},{:.0f},{:.0f},{:.6g}\n", csv_text(cluster.name(cluster.source(link))),
        csv_text(cluster.name(cluster.target(link))), medium_word(cable.medium),
        cable.spec.bandwidth.bytes_per_second, result.details->carried[link], loads[link]);
  }
  return table;
}

}  // namespace collsim
