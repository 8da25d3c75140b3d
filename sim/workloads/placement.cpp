#include "sim/workloads/placement.hpp"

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
  arrange(nodes, std::min<std::size_t>(nodes.size(), ceil_div(count, nodes.front()->gpus.size())),
          placement);
  std::vector<VertexId> gpus;
  for (const Node* node : nodes) {
    for (const VertexId gpu : node->gpus) {
      if (!taken_[gpu] && gpus.size() < count) gpus.push_back(gpu);
    }
  }
  take(gpus);
  return gpus;
}

std::vector<const Node*> Allocator::free_nodes() const {
  std::vector<const Node*> nodes;
  for (const Node& node : cluster_.nodes) {
    if (std::ranges::none_of(node.gpus, [&](VertexId gpu) { return is_taken(gpu); }))
      nodes.push_back(&node);
  }
  return nodes;
}

std::vector<VertexId> Allocator::take_nodes(std::size_t count, Placement placement) {
  std::vector<const Node*> nodes = free_nodes();
  arrange(nodes, count, placement);
  nodes.resize(count);
  std::vector<VertexId> gpus;
  for (const Node* node : nodes) gpus.insert(gpus.end(), node->gpus.begin(), node->gpus.end());
  take(gpus);
  return gpus;
}

void Allocator::arrange(std::vector<const Node*>& nodes, std::size_t wanted,
                        Placement placement) const {
  if (placement == Placement::random) {
    std::ranges::sort(nodes, {},
                      [&](const Node* node) { return hash_of(seed_, free_, node->gpus.front()); });
  } else if (placement == Placement::spread) {
    for (std::size_t at = 0; at < wanted; ++at)
      std::swap(nodes[at], nodes[at * nodes.size() / wanted]);
  }
}

}  // namespace collsim
