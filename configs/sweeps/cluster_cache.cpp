#include "configs/sweeps/cluster_cache.hpp"

#include "configs/document/yaml_node.hpp"
#include "configs/scenario_reader.hpp"

namespace collsim {

std::string ClusterCache::label(const Document& document) {
  const auto cluster = descendant(document.root(), "cluster");
  return cluster ? to_yaml_line(cluster) : std::string{};
}

std::shared_ptr<const Cluster> ClusterCache::cluster_of(const Document& document,
                                                        ParseContext& context) {
  // What is wrong outside the cluster must not be held against the others that share it.
  check_top_keys(document);
  const auto name = label(document);
  std::packaged_task<std::shared_ptr<const Cluster>()> build{[&] {
    auto cluster = std::make_shared<const Cluster>(read_cluster(document, context));
    make_room(name, cluster->cables.size());
    return cluster;
  }};
  std::unique_lock lock{guard_};
  const auto [place, is_new] = clusters_.try_emplace(name, build.get_future());
  const auto cluster = place->second;
  lock.unlock();
  if (is_new) build();
  return cluster.get();
}

void ClusterCache::make_room(const std::string& label, std::size_t cables) {
  constexpr std::size_t most_cables = 2'000'000;
  const std::scoped_lock lock{guard_};
  for (cables_ += cables; cables_ > most_cables && !built_.empty(); built_.pop_front()) {
    clusters_.erase(built_.front().first);
    cables_ -= built_.front().second;
  }
  built_.emplace_back(label, cables);
}

}  // namespace collsim
