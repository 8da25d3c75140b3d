#include "reports/pages/cluster_fold.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace collsim {
namespace {

constexpr std::uint32_t most_unfolded_parts = 32;
constexpr std::uint32_t boxes_in_folded_tier = 16;

}  // namespace

std::vector<Stretch> fold_row(std::uint32_t count, std::uint32_t size,
                              std::span<const Stretch> apart) {
  std::set<std::uint32_t> cuts{0, count};
  for (std::uint32_t cut = size; cut < count; cut += size) cuts.insert(cut);
  for (const Stretch stretch : apart) cuts.insert({stretch.begin, stretch.end});
  std::vector<Stretch> stretches;
  std::uint32_t begin = 0;
  for (const std::uint32_t cut : cuts) {
    if (cut > begin) stretches.push_back({begin, cut});
    begin = cut;
  }
  return stretches;
}

FoldedCluster fold_cluster(const Cluster& cluster, std::span<const VertexId> apart) {
  std::map<Role, std::vector<VertexId>> tiers;
  for (VertexId vertex = 0; vertex < cluster.vertices.size(); ++vertex) {
    tiers[cluster.vertices[vertex].role].push_back(vertex);
  }
  FoldedCluster folded;
  folded.box_of.resize(cluster.vertices.size());
  for (const auto& [role, members] : tiers) {
    const auto count = static_cast<std::uint32_t>(members.size());
    const bool by_node = role == Role::gpu && count > most_unfolded_parts;
    const auto unit = static_cast<std::uint32_t>(by_node ? cluster.nodes.front().gpus.size() : 1);
    const std::uint32_t units = count / unit;
    const std::uint32_t size = units <= most_unfolded_parts
                                   ? 1
                                   : (units + boxes_in_folded_tier - 1) / boxes_in_folded_tier;
    std::vector<Stretch> alone;
    for (const VertexId vertex : apart) {
      if (cluster.vertices[vertex].role != role) continue;
      const auto place =
          static_cast<std::uint32_t>(std::ranges::lower_bound(members, vertex) - members.begin());
      alone.push_back({place / unit * unit, place / unit * unit + unit});
    }
    for (const Stretch places : fold_row(count, size * unit, alone)) {
      for (std::uint32_t place = places.begin; place < places.end; ++place) {
        folded.box_of[members[place]] = static_cast<std::uint32_t>(folded.boxes.size());
      }
      folded.boxes.push_back({role, places, members[places.begin], members[places.end - 1]});
    }
  }
  return folded;
}

}  // namespace collsim
