#include "configs/readers/explicit_cluster.hpp"

#include <fmt/core.h>

#include <limits>
#include <unordered_set>
#include <utility>

#include "configs/keys/keys.hpp"
#include "configs/readers/blueprint_reader.hpp"
#include "configs/readers/explicit_hosts.hpp"
#include "configs/readers/part_names.hpp"
#include "configs/values/name_ranges.hpp"
#include "configs/values/numbers.hpp"
#include "topologies/survey.hpp"

namespace collsim {
namespace {

LinkSpec read_cable(const Section& link) {
  LinkSpec spec = read_link_spec(link);
  link.read("loss", spec.loss, read_share_of_all);
  return spec;
}

/// Adds named vertices to a cluster, GPUs first.
class VertexReader {
 public:
  VertexReader(Cluster& cluster, std::int64_t limit) : cluster_{&cluster}, limit_{limit} {}

  void add_gpus(const Field& field) {
    for (auto& name : new_names(field, limit_ - cluster_->gpus())) {
      const VertexId gpu = cluster_->gpus();
      cluster_->nodes.push_back({.name = name, .gpus = {gpu}, .domain = gpu});
      cluster_->node_of.push_back(gpu);
      cluster_->vertices.push_back({.name = std::move(name)});
    }
  }

  void add_hosts(const Field& field, ExplicitHosts& hosts) {
    for (auto& name : new_names(field, (limit_ - cluster_->gpus()) / hosts.gpus_each())) {
      hosts.add(std::move(name));
    }
  }

  /// Keeps the names of what hosts hold from the switches.
  void reserve_names() {
    for (const auto& vertex : cluster_->vertices) taken_.insert(lower_case(vertex.name));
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

/// Adds the cables of each item of `links`.
class CableReader {
 public:
  CableReader(Cluster& cluster, ExplicitHosts& hosts, std::int64_t limit)
      : cluster_{&cluster}, hosts_{&hosts}, names_{cluster}, limit_{limit} {}

  void draw(const Section& link) {
    const auto between = link.need("between", "[g0, leaf]");
    const auto ends = between.items();
    if (ends.size() != 2) between.must_be("two ends", "for example [\"g[0-7]\", leaf]");
    int cables = 1;
    link.read("cables", cables, read_count, std::numeric_limits<int>::max());
    if (plug_nics(link, ends[0], ends[1], cables) || plug_nics(link, ends[1], ends[0], cables)) {
      return;
    }
    const auto from = names_.vertices(ends[0]);
    const auto to = names_.vertices(ends[1]);
    const auto spec = read_cable(link);

    const bool mesh = from.size() > 1 && from == to;
    const auto pairs =
        mesh ? std::ssize(from) * (std::ssize(from) - 1) / 2 : std::ssize(from) * std::ssize(to);
    make_room(between, 1.0 * pairs * cables);
    for (std::size_t i = 0; i < from.size(); ++i) {
      for (std::size_t j = mesh ? i + 1 : 0; j < to.size(); ++j) {
        check_ends(between, from[i], to[j]);
        cluster_->cables.insert(cluster_->cables.end(), cables,
                                {.a = from[i], .b = to[j], .spec = spec});
      }
    }
  }

 private:
  bool plug_nics(const Section& link, const Field& end, const Field& other, int cables) {
    const auto nics = hosts_->nics_in(end, limit_);
    if (nics.empty()) return false;
    const auto leaves = names_.vertices(other);
    const auto spec = read_cable(link);
    make_room(end, nics.size());
    for (const auto nic : nics) {
      for (const VertexId leaf : leaves) {
        for (int cable = 0; cable < cables; ++cable) hosts_->plug(end, nic, leaf, spec);
      }
    }
    return true;
  }

  void make_room(const Field& field, double count) const {
    if (count <= limit_ - std::ssize(cluster_->cables)) return;
    field.refuse(
        fmt::format("these {:.0f} links take the cluster past the limit of {}", count, limit_),
        "--max-links lifts the limit");
  }

  void check_ends(const Field& between, VertexId a, VertexId b) const {
    if (a == b) {
      between.refuse(fmt::format("{} is linked to itself", in_quotes(cluster_->name(a))),
                     "a link joins two different parts");
    }
    for (const VertexId end : {a, b}) {
      if (cluster_->vertices[end].role != Role::nvswitch) continue;
      between.refuse(fmt::format("{} takes no network cable", in_quotes(cluster_->name(end))),
                     "'nvlink_domains' joins hosts by NVLink");
    }
  }

  Cluster* cluster_;
  ExplicitHosts* hosts_;
  PartNames names_;
  std::int64_t limit_;
};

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

Cluster read_explicit_cluster(const Section& section, const ClusterLimits& limits) {
  Cluster cluster;
  VertexReader drawer{cluster, limits.gpus};
  ExplicitHosts hosts{section, cluster};
  const bool has_hosts = section.has("hosts");
  const auto gpus =
      has_hosts ? section.one_of({"hosts", "gpus"}) : section.need("gpus", "[\"g[0-7]\"]");
  for (const auto& item : gpus.items()) {
    has_hosts ? drawer.add_hosts(item, hosts) : drawer.add_gpus(item);
  }
  if (cluster.gpus() == 0) gpus.must_be("one or more names", "for example [\"g[0-7]\"]");
  if (has_hosts) {
    hosts.wire_nvlink(section, limits.cables);
    drawer.reserve_names();
  }
  if (const auto switches = section.find("switches")) {
    for (const auto& item : switches->items()) drawer.add_switches({item, keys::network_switch});
  }

  const auto links = section.find("links");
  CableReader cables{cluster, hosts, limits.cables};
  for (const auto& item : links ? links->items() : std::vector<Field>{}) {
    cables.draw({item, keys::link});
  }
  if (links) hosts.attach_nics(*links);
  if (const auto island = first_unreachable_gpu(cluster)) {
    links.value_or(gpus).refuse(
        fmt::format("{} cannot reach the other GPUs", in_quotes(cluster.name(*island))),
        fmt::format("add links that join it to the rest, or take it out of '{}'", gpus.name()));
  }
  mark_tier(cluster, Role::gpu, Role::leaf);
  mark_tier(cluster, Role::shared_nic, Role::leaf);
  mark_tier(cluster, Role::leaf, Role::spine);
  return cluster;
}

}  // namespace collsim
