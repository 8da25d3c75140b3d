#include "sim/libraries/algorithms/tree_shapes.hpp"

#include <algorithm>
#include <utility>

namespace collsim {
namespace {

template <class Rule>
Parents by_rule(std::uint32_t size, const Rule& parent_of) {
  Parents parents(size, no_parent);
  for (std::uint32_t at = 1; at < size; ++at) parents[at] = parent_of(at);
  return parents;
}

std::uint32_t lowest_bit(std::uint32_t number) { return number & (~number + 1); }

}  // namespace

Parents star(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t /*at*/) { return 0U; });
}

Parents chain(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t at) { return at - 1; });
}

Parents binary_heap(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t at) { return (at - 1) / 2; });
}

Parents binomial(std::uint32_t size) {
  return by_rule(size, [](std::uint32_t at) { return at - lowest_bit(at); });
}

// Sanders, Speck and Träff, "Two-tree algorithms for full bandwidth broadcast, reduction and
// scan", 2009, numbered as in NCCL's graph/trees.cc.
Parents double_binary(std::uint32_t size, bool second) {
  Parents first = by_rule(size, [&](std::uint32_t at) {
    const std::uint32_t below = at - lowest_bit(at);
    const std::uint32_t above = below | 2 * lowest_bit(at);
    return above < size ? above : below;
  });
  if (!second) return first;

  const auto relabel = [&](std::uint32_t at) {
    return size % 2 == 0 ? size - 1 - at : (at + 1) % size;
  };
  Parents parents(size, no_parent);
  for (std::uint32_t at = 1; at < size; ++at) parents[relabel(at)] = relabel(first[at]);
  return parents;
}

Parents rerooted(Parents parents, std::uint32_t root) {
  for (std::uint32_t at = root, below = no_parent; at != no_parent;) {
    below = std::exchange(at, std::exchange(parents[at], below));
  }
  return parents;
}

std::uint32_t height(const Parents& parents) {
  std::uint32_t farthest = 0;
  for (std::uint32_t above : parents) {
    std::uint32_t edges = 0;
    for (; above != no_parent; above = parents[above]) ++edges;
    farthest = std::max(farthest, edges);
  }
  return farthest;
}

}  // namespace collsim
