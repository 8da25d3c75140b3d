#include "topologies/irregularities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

namespace collsim {
namespace {

/// How often each value occurs.
class Census {
 public:
  void add(double value) {
    ++counts_[value];
    ++total_;
  }
  [[nodiscard]] std::int64_t total() const { return total_; }

  /// Of equally common values, the highest.
  [[nodiscard]] double commonest() const {
    std::pair<std::int64_t, double> best;
    for (const auto& [value, count] : counts_) best = std::max(best, {count, value});
    return best.second;
  }

  /// The value that three quarters have. A design that mixes values on purpose has none.
  [[nodiscard]] std::optional<double> rule() const {
    const double value = commonest();
    return 4 * counts_.at(value) >= 3 * total_ ? std::optional{value} : std::nullopt;
  }

 private:
  std::map<double, std::int64_t> counts_;
  std::int64_t total_ = 0;
};

struct NamedCount {
  const std::string* name = nullptr;
  VertexId vertex = 0;
  double count = 0;
};
using NamedCounts = std::vector<NamedCount>;

Irregularity below_commonest(Irregularity::Kind kind, const NamedCounts& counts) {
  Census census;
  for (const auto& [name, vertex, count] : counts) census.add(count);
  const double usual = census.commonest();
  Irregularity found{kind, census.total()};
  for (const auto& [name, vertex, count] : counts) {
    if (count < usual) found.parts.push_back({*name, count, usual, vertex});
  }
  return found;
}

Irregularity leaves_short_of_uplinks(const Cluster& cluster) {
  std::vector<int> uplinks(cluster.vertices.size());
  for (LinkId link = 0; link < cluster.links(); ++link) {
    if (cluster.vertices[cluster.target(link)].role > Role::leaf) ++uplinks[cluster.source(link)];
  }
  NamedCounts counts;
  for (VertexId vertex = 0; vertex < uplinks.size(); ++vertex) {
    if (cluster.vertices[vertex].role != Role::leaf) continue;
    counts.push_back({&cluster.name(vertex), vertex, 1.0 * uplinks[vertex]});
  }
  return below_commonest(Irregularity::Kind::few_uplinks, counts);
}

Irregularity nodes_short_of_nics(const Cluster& cluster) {
  NamedCounts counts;
  for (const Node& node : cluster.nodes)
    counts.push_back({&node.name, node.gpus.front(), 1.0 * node.nics.size()});
  return below_commonest(Irregularity::Kind::few_nics, counts);
}

Irregularity gpus_off_nvlink(const Cluster& cluster) {
  if (!cluster.pcie.joins_gpus) return {Irregularity::Kind::off_nvlink};
  NamedCounts counts;
  for (VertexId gpu = 0; gpu < cluster.gpus(); ++gpu) counts.push_back({&cluster.name(gpu), gpu});
  for (const Cable& cable : cluster.cables) {
    if (cable.medium != Medium::nvlink || !cluster.is_gpu(cable.b)) continue;
    ++counts[cable.a].count;
    ++counts[cable.b].count;
  }
  return below_commonest(Irregularity::Kind::off_nvlink, counts);
}

Irregularity cables_below_speed(const Cluster& cluster) {
  const auto tiers_of = [&](const Cable& cable) -> std::pair<Role, Role> {
    const auto tier = [&](VertexId end) {
      const Role role = cluster.vertices[end].role;
      return role == Role::shared_nic ? Role::gpu : role;
    };
    return std::minmax({tier(cable.a), tier(cable.b)});
  };
  std::map<std::pair<Role, Role>, Census> speeds;
  for (const Cable& cable : cluster.cables) {
    if (cable.medium != Medium::network) continue;
    speeds[tiers_of(cable)].add(cable.spec.bandwidth.bytes_per_second);
  }
  Irregularity found{Irregularity::Kind::slow_cables};
  std::map<std::pair<Role, Role>, double> usual;
  for (const auto& [tiers, census] : speeds) {
    usual[tiers] = census.rule().value_or(0);
    found.among += census.total();
  }
  for (const Cable& cable : cluster.cables) {
    const double speed = cable.spec.bandwidth.bytes_per_second;
    if (cable.medium != Medium::network || speed >= usual[tiers_of(cable)]) continue;
    found.parts.push_back({fmt::format("{} to {}", cluster.name(cable.a), cluster.name(cable.b)),
                           speed, usual[tiers_of(cable)], std::min(cable.a, cable.b)});
  }
  return found;
}

/// Only nodes with the usual NICs count, as a missing one shifts the numbers of the rest.
Irregularity nics_off_their_rail(const Cluster& cluster) {
  Census sizes;
  for (const Node& node : cluster.nodes) sizes.add(node.nics.size());
  const auto usual = static_cast<std::size_t>(sizes.commonest());
  const auto each_nic = [&](const auto& visit) {
    for (const Node& node : cluster.nodes) {
      if (node.nics.size() != usual) continue;
      for (std::size_t rail = 0; rail < usual; ++rail) {
        visit(node, static_cast<double>(rail), cluster.cables[node.nics[rail].cable].b);
      }
    }
  };
  std::map<VertexId, Census> rails;
  each_nic([&](const Node&, double rail, VertexId leaf) { rails[leaf].add(rail); });
  Irregularity found{Irregularity::Kind::off_rail};
  each_nic([&](const Node& node, double rail, VertexId leaf) {
    ++found.among;
    const double wanted = rails[leaf].rule().value_or(rail);
    if (wanted == rail) return;
    found.parts.push_back({fmt::format("{}.nic{} on {}", node.name, rail, cluster.name(leaf)), rail,
                           wanted, node.nics[static_cast<std::size_t>(rail)].gpu});
  });
  return found;
}

}  // namespace

std::vector<Irregularity> find_irregularities(const Cluster& cluster) {
  std::vector found{leaves_short_of_uplinks(cluster), nodes_short_of_nics(cluster),
                    cables_below_speed(cluster), nics_off_their_rail(cluster),
                    gpus_off_nvlink(cluster)};
  std::erase_if(found, [](const Irregularity& one) { return one.parts.empty(); });
  for (Irregularity& one : found) {
    std::ranges::stable_sort(one.parts, {}, [](const auto& part) { return part.has - part.usual; });
  }
  return found;
}

}  // namespace collsim
