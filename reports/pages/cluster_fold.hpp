#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

/// The items from `begin` up to `end`.
struct Stretch {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  friend bool operator==(Stretch, Stretch) = default;
};

/// Cuts a row of `count` items after each `size`, and around all that must stand `apart`.
std::vector<Stretch> fold_row(std::uint32_t count, std::uint32_t size,
                              std::span<const Stretch> apart);

/// Neighbours in one tier, drawn as one.
struct FoldedBox {
  Role role = Role::gpu;
  Stretch places;  // in the tier
  VertexId first = 0;
  VertexId last = 0;
};

struct FoldedCluster {
  std::vector<FoldedBox> boxes;       // tier by tier
  std::vector<std::uint32_t> box_of;  // by vertex
};

/// A tier of up to 32 parts keeps them all, and a larger one becomes 16 boxes. GPUs fold by whole
/// nodes. What stands `apart` gets a box of its own, or its node does.
FoldedCluster fold_cluster(const Cluster& cluster, std::span<const VertexId> apart = {});

}  // namespace collsim
