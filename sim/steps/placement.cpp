#include "sim/steps/placement.hpp"

#include <algorithm>

#include "sim/schedule/range.hpp"
#include "topologies/hash.hpp"

namespace collsim {

void Allocator::take(std::span<const VertexId> gpus) {
  for (const VertexId gpu : gpus) taken_[gpu] = true;
  free_ -= gpus.size();
}

std::vector<VertexId> Allocator::take(VertexId count, Placement placement) {
  std::vector<const Node*> nodes;
  for (const Node& node : cluster_.nodes) {
    if (std::ranges::any_of(node.gpus, [&](VertexId gpu) { return !taken_[gpu]; }))
      nodes.push_back(&node);
  }
  if (placement == Placement::random) {
    std::ranges::sort(nodes, {},
                      [&](const Node* node) { return hash_of(seed_, free_, node->gpus.front()); });
  } else if (placement == Placement::spread) {
    const std::size_t wanted =
        std::min<std::size_t>(nodes.size(), ceil_div(count, nodes.front()->gpus.size()));
    for (std::size_t at = 0; at < wanted; ++at)
      std::swap(nodes[at], nodes[at * nodes.size() / wanted]);
  }
  std::vector<VertexId> gpus;
  for (const Node* node : nodes) {
    for (const VertexId gpu : node->gpus) {
      if (!taken_[gpu] && gpus.size() < count) gpus.push_back(gpu);
    }
  }
  take(gpus);
  return gpus;
}

}  // namespace collsim
