#include "configs/sweeps/single_failures.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "configs/keys/keys.hpp"
#include "topologies/hash.hpp"
#include "topologies/routing/refine.hpp"

namespace collsim {
namespace {

/// By vertex.
std::vector<std::uint32_t> classes_in(const Scenario& scenario) {
  const Cluster& cluster = *scenario.cluster;
  std::vector<std::uint64_t> colours;
  colours.reserve(cluster.vertices.size());
  for (const Vertex& vertex : cluster.vertices)
    colours.push_back(hash_of(vertex.role, vertex.reduces));
  for (std::uint64_t number = 0; const Job& job : scenario.workload.jobs) {
    ++number;
    for (const VertexId gpu : job.gpus) colours[gpu] = number;
  }
  std::map<LinkSpec, std::uint32_t> labels;
  return refine(colours, Jagged<Observer>::filed(
                             colours.size(),
                             [&](const auto& file) {
                               for (LinkId link = 0; link < cluster.links(); ++link)
                                 file(
                                     cluster.target(link),
                                     {cluster.source(link),
                                      labels.try_emplace(cluster.cable_of(link).spec, labels.size())
                                          .first->second});
                             }))
      .class_of;
}

}  // namespace

std::vector<SingleFailure> single_failures(const Field& kinds, const Scenario& scenario) {
  const Cluster& cluster = *scenario.cluster;
  std::set<std::string_view> wanted;
  for (const Field& item : kinds.items())
    wanted.insert(keys::failing_parts.at(read_position(item, keys::failing_parts)));
  const std::vector<std::uint32_t> classes = classes_in(scenario);
  using Names = std::vector<std::string>;
  std::map<std::tuple<std::string_view, std::uint32_t, std::uint32_t>,
           std::pair<Names, std::int64_t>>
      equals;
  const auto add = [&](std::string_view kind, VertexId one, VertexId other, const Names& names) {
    if (wanted.contains(kind))
      ++equals.try_emplace({kind, classes[one], classes[other]}, names, 0).first->second.second;
  };
  std::set<CableId> of_nics;
  for (const Node& node : cluster.nodes) {
    for (int rail = 0; const Nic& nic : node.nics) {
      add("nic", cluster.cables[nic.cable].a, cluster.cables[nic.cable].b,
          {fmt::format("{}.nic{}", node.name, rail++)});
      if (wanted.contains("nic") && cluster.planes == 1) of_nics.insert(nic.cable);
    }
  }
  for (CableId id = 0; const auto& [a, b, medium, spec] : cluster.cables) {
    if (!of_nics.contains(id++) && medium == Medium::network)
      add("link", a, b, {cluster.name(a), cluster.name(b)});
  }
  for (VertexId vertex = 0; vertex < classes.size(); ++vertex) {
    if (cluster.vertices[vertex].role >= Role::leaf)
      add("switch", vertex, vertex, {cluster.name(vertex)});
  }
  if (equals.empty())
    kinds.refuse("the cluster has no such part", "list others of nic, link and switch");
  std::vector<SingleFailure> failures;
  for (const auto& [key, part] : equals) {
    const auto& [names, count] = part;
    const Location& where = kinds.where();
    const YamlTree subject =
        names.size() == 1
            ? scalar_tree(names[0], where)
            : as_tree({.kind = YamlNode::Kind::list,
                       .where = where,
                       .items = {scalar_tree(names[0], where), scalar_tree(names[1], where)}});
    failures.push_back(
        {fmt::format("{} {} (one of {})", std::get<0>(key), fmt::join(names, " - "), count),
         as_tree({.kind = YamlNode::Kind::mapping,
                  .where = where,
                  .entries = {{std::string{std::get<0>(key)}, where, subject},
                              {"down", where, scalar_tree("true", where)}}})});
  }
  return failures;
}

}  // namespace collsim
