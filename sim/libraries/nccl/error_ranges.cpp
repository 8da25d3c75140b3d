#include "sim/libraries/nccl/error_ranges.hpp"

#include <algorithm>
#include <unordered_set>

#include "sim/libraries/nccl/algorithms.hpp"

namespace collsim {

std::size_t domains_of(const Collective& collective, const Cluster& cluster) {
  std::unordered_set<std::uint32_t> domains;
  for (const VertexId gpu : collective.ranks) domains.insert(cluster.node(gpu).domain);
  return domains.size();
}

ErrorRange ErrorRanges::of(const Collective& collective, const Cluster& cluster) const {
  std::size_t kind = collective.op == Operation::all_reduce ? 0 : 1;
  if (is_made_of_sends(collective.op)) kind = 2;
  const std::size_t domains = domains_of(collective, cluster);
  const std::size_t scale = (domains > 1 ? 1 : 0) + (domains > 8 ? 1 : 0);
  const auto band = std::ranges::count_if(
      size_bands, [&](const SizeBand& one) { return one.below <= collective.size(); });
  return cells.at(kind).at(scale).at(band);
}

}  // namespace collsim
