#include "configs/readers/fault_links.hpp"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

std::vector<LinkId> links_leaving(const Cluster& cluster, VertexId vertex) {
  std::vector<LinkId> links;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    if (cluster.source(link) == vertex) links.push_back(link);
  }
  return links;
}

std::vector<LinkId> links_of_switch(const Field& field, PartNames& names) {
  const auto vertex = names.one_vertex(field);
  const auto role = names.cluster().vertices[vertex].role;
  if (role == Role::gpu || role == Role::shared_nic) {
    field.refuse(fmt::format("{} is not a switch", in_quotes(field.text())),
                 "name a GPU with 'rank', a NIC with 'nic' and a cable with 'link'");
  }
  return links_leaving(names.cluster(), vertex);
}

LinkId link_of_nic(const Field& field, const std::string& name, PartNames& names) {
  if (const auto cable = names.find_nic(name)) return forward(*cable);
  const auto& last = names.cluster().nodes.back();
  field.refuse(
      fmt::format("no NIC is called {}", in_quotes(name)),
      last.nics.empty()
          ? "only a generated network of switches names its NICs; name a cable's ends with 'link'"
          : fmt::format("the NICs run from {}.nic0 to {}.nic{}", names.cluster().nodes.front().name,
                        last.name, last.nics.size() - 1));
}

void insert_planes(std::set<LinkId>& links, LinkId first, const Cluster& cluster) {
  for (CableId plane = 0; plane < cluster.planes; ++plane) links.insert(first + forward(plane));
}

/// From a name, a range or a list of these.
std::vector<LinkId> links_of_nics(const Field& field, PartNames& names) {
  std::set<LinkId> links;
  for (const Field& item : field.items()) {
    for (const std::string& name : names.names_in(item))
      insert_planes(links, link_of_nic(item, name, names), names.cluster());
  }
  if (links.empty()) field.must_be("one or more NICs", R"(for example "node[0-3].nic2")");
  return {links.begin(), links.end()};
}

/// A GPU's PCIe link feeds its NICs, and where there is no NVLink also its neighbours.
std::vector<LinkId> links_on_pcie(const Field& field, PartNames& names) {
  const Cluster& cluster = names.cluster();
  std::set<LinkId> links;
  std::set<VertexId> gpus;
  for (const Field& item : field.items()) {
    for (const std::string& name : names.names_in(item)) {
      if (const auto cable = names.find_nic(name)) {
        insert_planes(links, forward(*cable), cluster);
      } else {
        for (const VertexId gpu :
             names.gpus({"pcie", scalar_tree(name, item.where()), item.where()}))
          gpus.insert(gpu);
      }
    }
  }
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const bool is_on_pcie =
        cluster.pcie.joins_gpus || cluster.cable_of(link).medium != Medium::nvlink;
    if (is_on_pcie && gpus.contains(cluster.source(link))) links.insert(link);
  }
  return {links.begin(), links.end()};
}

/// From the first end to the second. An end that is a NIC leaves only that NIC's cable.
std::vector<LinkId> links_between(const Field& field, PartNames& names) {
  const auto ends = field.items();
  if (ends.size() != 2) field.must_be("two ends", "for example [g3, leaf]");
  const auto& cluster = names.cluster();
  std::optional<CableId> only;
  const auto vertex_at = [&](const Field& end) {
    const auto nic = names.find_nic(end.text());
    if (!nic) return names.one_vertex(end);
    const auto vertex = cluster.cables[*nic].a;
    if (cluster.is_gpu(vertex)) only = nic;
    return vertex;
  };
  const auto from = vertex_at(ends[0]);
  const auto to = vertex_at(ends[1]);

  std::vector<LinkId> links;
  Words neighbours;
  for (const auto link : links_leaving(cluster, from)) {
    if (only && link / 2 - *only >= cluster.planes) continue;
    if (cluster.target(link) == to) links.push_back(link);
    neighbours.emplace_back(cluster.name(cluster.target(link)));
  }
  if (links.empty()) {
    field.refuse(fmt::format("no cable joins {} and {}", in_quotes(ends[0].text()),
                             in_quotes(ends[1].text())),
                 neighbours.empty() ? "'collsim topology --dot' draws the cables"
                                    : "for the second end, " + suggestion({}, neighbours));
  }
  return links;
}

std::size_t read_cable_count(const Field& field, std::size_t parallel) {
  if (lower_case(field.text()) == "all") return parallel;
  return read_integer(field, 1, static_cast<std::int64_t>(parallel));
}

}  // namespace

std::vector<LinkId> read_fault_links(const Section& fault, const Field& subject, PartNames& names) {
  std::vector<LinkId> links;
  if (subject.name() == "switch") {
    fault.forbid({"cables", "one_way"}, "a switch", "name some of its cables with 'link'");
    links = links_of_switch(subject, names);
  } else if (subject.name() == "pcie") {
    fault.forbid({"cables"}, "a PCIe link", "a device has one");
    links = links_on_pcie(subject, names);
  } else if (subject.name() == "nic") {
    if (const auto cables = fault.find("cables")) read_cable_count(*cables, 1);
    links = links_of_nics(subject, names);
  } else {
    links = links_between(subject, names);
    std::size_t cables = 1;
    fault.read("cables", cables, read_cable_count, links.size());
    links.resize(cables);
  }
  bool one_way = false;
  fault.read("one_way", one_way, read_boolean);
  if (one_way) return links;
  std::vector<LinkId> both_ways;
  for (const auto link : links) both_ways.insert(both_ways.end(), {link, reverse(link)});
  return both_ways;
}

}  // namespace collsim
