#include "configs/readers/drawn_cluster.hpp"

#include <fmt/core.h>

#include <unordered_set>
#include <utility>

#include "configs/readers/link_spec.hpp"
#include "configs/readers/part_names.hpp"
#include "configs/values/name_ranges.hpp"
#include "configs/values/numbers.hpp"
#include "topologies/survey.hpp"

namespace collsim {
namespace {

/// Adds named vertices to a cluster, GPUs first.
class VertexDrawer {
 public:
  VertexDrawer(Cluster& cluster, std::int64_t limit) : cluster_{&cluster}, limit_{limit} {}

  void add_gpus(const Field& field) {
    for (auto& name : new_names(field, limit_ - cluster_->gpus())) {
      const VertexId gpu = cluster_->gpus();
      cluster_->nodes.push_back({.name = name, .gpus = {gpu}, .domain = gpu});
      cluster_->node_of.push_back(gpu);
      cluster_->vertices.push_back({.name = std::move(name)});
    }
  }

  void add_switches(const Section& section) {
    bool reduces = false;
    section.read("sharp", reduces, read_boolean);
    const auto room = limit_ - (std::ssize(cluster_->vertices) - cluster_->gpus());
    for (auto& name : new_names(section.need("name", "leaf"), room)) {
      cluster_->vertices.push_back({std::move(name), Role::core, reduces});
    }
  }

 private:
  std::vector<std::string> new_names(const Field& field, std::int64_t room) {
    auto names = expand_names(field, room);
    if (!names) {
      field.refuse(fmt::format("{} takes the cluster past the limit of {} GPUs or switches",
                               in_quotes(field.text()), limit_),
                   "--max-gpus lifts the limit");
    }
    for (const auto& name : *names) {
      if (const auto read = leading_number(name); read && read->unit.empty()) {
        field.refuse(fmt::format("{} is a number, not a name", in_quotes(name)),
                     "numbers are kept for ranks; eight GPUs are [\"g[0-7]\"]");
      }
      if (!taken_.insert(lower_case(name)).second) {
        field.refuse(fmt::format("the name {} is used twice", in_quotes(name)),
                     "each GPU and switch needs a name of its own, whatever the letter case");
      }
    }
    return *std::move(names);
  }

  Cluster* cluster_;
  std::int64_t limit_;
  std::unordered_set<std::string> taken_;
};

void draw_cables(const Section& link, Cluster& cluster, PartNames& names, std::int64_t limit) {
  const auto between = link.need("between", "[g0, leaf]");
  const auto ends = between.items();
  if (ends.size() != 2) between.must_be("two ends", "for example [\"g[0-7]\", leaf]");
  const auto from = names.vertices(ends[0]);
  const auto to = names.vertices(ends[1]);
  const auto spec = read_link_spec(link);

  const bool mesh = from.size() > 1 && from == to;
  const auto count =
      mesh ? std::ssize(from) * (std::ssize(from) - 1) / 2 : std::ssize(from) * std::ssize(to);
  if (count > limit - std::ssize(cluster.cables)) {
    between.refuse(
        fmt::format("these {} links take the cluster past the limit of {}", count, limit),
        "--max-links lifts the limit");
  }
  for (std::size_t i = 0; i < from.size(); ++i) {
    for (std::size_t j = mesh ? i + 1 : 0; j < to.size(); ++j) {
      if (from[i] == to[j]) {
        between.refuse(fmt::format("{} is linked to itself", in_quotes(cluster.name(to[j]))),
                       "a link joins two different parts");
      }
      cluster.cables.push_back({.a = from[i], .b = to[j], .spec = spec});
    }
  }
}

/// Gives `role` to the switches, still taken for cores, that touch a vertex of the tier `below`.
void mark_tier(Cluster& cluster, Role below, Role role) {
  for (LinkId link = 0; link < cluster.links(); ++link) {
    auto& upper = cluster.vertices[cluster.target(link)];
    if (upper.role == Role::core && cluster.vertices[cluster.source(link)].role == below) {
      upper.role = role;
    }
  }
}

}  // namespace

Cluster read_drawn_cluster(const Section& section, const ClusterLimits& limits) {
  Cluster cluster;
  VertexDrawer drawer{cluster, limits.gpus};
  const auto gpus = section.need("gpus", "[\"g[0-7]\"]");
  for (const auto& item : gpus.items()) drawer.add_gpus(item);
  if (cluster.gpus() == 0) gpus.must_be("one or more names", "for example [\"g[0-7]\"]");
  if (const auto switches = section.find("switches")) {
    for (const auto& item : switches->items()) drawer.add_switches({item, {"name", "sharp"}});
  }

  const auto links = section.find("links");
  PartNames names{cluster};
  for (const auto& item : links ? links->items() : std::vector<Field>{}) {
    draw_cables({item, {"between", "bandwidth", "latency", "jitter"}}, cluster, names,
                limits.cables);
  }
  if (const auto island = first_unreachable_gpu(cluster)) {
    links.value_or(gpus).refuse(
        fmt::format("{} cannot reach the other GPUs", in_quotes(cluster.name(*island))),
        "add links that join it to the rest, or take it out of 'gpus'");
  }
  mark_tier(cluster, Role::gpu, Role::leaf);
  mark_tier(cluster, Role::leaf, Role::spine);
  return cluster;
}

}  // namespace collsim
