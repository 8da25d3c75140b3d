#include "reports/pages/cluster_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "reports/pages/cluster_fold.hpp"
#include "reports/summary.hpp"
#include "reports/topology_report.hpp"
#include "topologies/irregularities.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_links_listed = 200;

/// All the cables of one medium between two boxes, or within one.
struct FoldedLine {
  std::int64_t cables = 0;
  Bandwidth bandwidth;
  double load = 0;    // of its busiest link
  std::string fault;  // of one of its links
};

/// "NIC node3.nic2 at 25 GB/s of 50 GB/s". Empty for a healthy link.
std::string fault_text(const Cluster& cluster, LinkId link, const ClusterUse& use) {
  const auto found = use.faulty_links.find(link);
  if (found == use.faulty_links.end()) return "";
  const auto nic = nic_name(cluster, link);
  const std::string name = nic ? "NIC " + *nic : "a link";
  const auto [lasting, at_times, loss] = found->second;
  const double share = lasting * at_times;
  if (share == 1 && loss > 0)
    return fmt::format("{} that loses {:.3g}% of its packets", name, 100 * loss);
  if (share == 1) return name + " with added latency or jitter";
  const Bandwidth nominal = cluster.cable_of(link).spec.bandwidth;
  return fmt::format(
      "{} {}{}", name,
      share == 0 ? "down" : fmt::format("at {} of {}", to_text(nominal * share), to_text(nominal)),
      at_times < 1 ? " at times" : "");
}

Json folded_boxes_json(const Cluster& cluster, const FoldedCluster& folded, const ClusterUse& use) {
  std::set<std::uint32_t> faulty;
  for (const VertexId part : use.faulty_parts) faulty.insert(folded.box_of[part]);
  const bool by_node = cluster.nodes.size() < cluster.gpus() && folded.boxes.front().last > 0;
  Json::Array boxes;
  for (std::uint32_t index = 0; index < folded.boxes.size(); ++index) {
    const auto& [role, places, first, last] = folded.boxes[index];
    const bool nodes = by_node && role == Role::gpu;
    boxes.emplace_back(
        Json::Object{{"tier", nodes ? std::string_view{"node"} : role_word(role)},
                     {"first", nodes ? cluster.node(first).name : cluster.name(first)},
                     {"last", nodes ? cluster.node(last).name : cluster.name(last)},
                     {"from", nodes ? cluster.node_of[first] : places.begin},
                     {"to", nodes ? cluster.node_of[last] : places.end - 1},
                     {"faulty", faulty.contains(index)}});
  }
  return boxes;
}

Json folded_lines_json(const Cluster& cluster, const FoldedCluster& folded, const ClusterUse& use) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, Medium>, FoldedLine> lines;
  for (CableId id = 0; id < cluster.cables.size(); ++id) {
    const Cable& cable = cluster.cables[id];
    const auto [a, b] = std::minmax(folded.box_of[cable.a], folded.box_of[cable.b]);
    FoldedLine& line = lines[{a, b, cable.medium}];
    ++line.cables;
    line.bandwidth = line.bandwidth + cable.spec.bandwidth;
    for (const LinkId link : {forward(id), reverse(forward(id))}) {
      if (!use.loads.empty()) line.load = std::max(line.load, use.loads[link]);
      if (line.fault.empty()) line.fault = fault_text(cluster, link, use);
    }
  }
  Json::Array all;
  for (const auto& [ends, line] : lines) {
    const auto [a, b, medium] = ends;
    all.emplace_back(Json::Object{{"a", a},
                                  {"b", b},
                                  {"medium", medium_word(medium)},
                                  {"cables", line.cables},
                                  {"bandwidth_bytes_per_s", line.bandwidth.bytes_per_second},
                                  {"load", line.load},
                                  {"fault", line.fault}});
  }
  return all;
}

Json notable_links_json(const Cluster& cluster, const ClusterUse& use) {
  Json::Array rows;
  for (const bool faulty : {true, false}) {
    std::vector<LinkId> links;
    for (LinkId link = 0; link < use.loads.size(); ++link) {
      if (use.faulty_links.contains(link) != faulty) continue;
      if (faulty || use.loads[link] > 0) links.push_back(link);
    }
    std::ranges::stable_sort(links, std::greater{}, [&](LinkId link) {
      return std::pair{use.paused_s[link], use.loads[link]};
    });
    links.resize(std::min(links.size(), most_links_listed));
    for (const LinkId link : links) {
      rows.emplace_back(Json::Object{
          {"from", cluster.name(cluster.source(link))},
          {"to", cluster.name(cluster.target(link))},
          {"bandwidth_bytes_per_s", cluster.cable_of(link).spec.bandwidth.bytes_per_second *
                                        (faulty ? use.faulty_links.at(link).share : 1)},
          {"bytes", use.carried[link]},
          {"load", use.loads[link]},
          {"paused_s", use.paused_s[link] > 0 ? Json{use.paused_s[link]} : Json{}},
          {"fault", fault_text(cluster, link, use)}});
    }
  }
  return rows;
}

}  // namespace

Json::Object cluster_data(const Cluster& cluster, const ClusterUse& use) {
  const FoldedCluster folded = fold_cluster(cluster, use.apart);
  return {{"boxes", folded_boxes_json(cluster, folded, use)},
          {"lines", folded_lines_json(cluster, folded, use)},
          {"links", notable_links_json(cluster, use)}};
}

Page topology_page(const Cluster& cluster, const Survey& parts, const Bill& bill) {
  ClusterUse marks;
  for (const Irregularity& found : find_irregularities(cluster)) {
    marks.apart.push_back(found.parts.front().vertex);
    for (const Irregularity::Part& part : found.parts) marks.faulty_parts.insert(part.vertex);
  }
  return {.script = "cluster/topology.js",
          .title = cluster_in_brief(cluster),
          .data = {{"topology", topology_json(cluster, parts, bill)},
                   {"cluster", cluster_data(cluster, marks)}}};
}

}  // namespace collsim
