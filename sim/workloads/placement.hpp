#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

enum class Placement : std::uint8_t {
  packed,  // the first free GPUs
  spread,  // on nodes evenly spaced among those with a free GPU
  random,  // on any of those nodes, in any order
};

/// Hands a cluster's GPUs out to jobs.
class Allocator {
 public:
  Allocator(const Cluster& cluster, std::uint64_t seed)
      : cluster_{cluster}, seed_{seed}, taken_(cluster.gpus()), free_{cluster.gpus()} {}

  [[nodiscard]] VertexId free_gpus() const { return free_; }
  /// Those of which no GPU is taken.
  [[nodiscard]] std::vector<const Node*> free_nodes() const;
  [[nodiscard]] bool is_taken(VertexId gpu) const { return taken_[gpu]; }

  void take(std::span<const VertexId> gpus);
  /// `count` must be at most the free GPUs.
  std::vector<VertexId> take(VertexId count, Placement placement);
  /// `count` must be at most the free nodes.
  std::vector<VertexId> take_nodes(std::size_t count, Placement placement);

 private:
  /// Puts those that a job prefers first. It needs about `wanted` of them.
  void arrange(std::vector<const Node*>& nodes, std::size_t wanted, Placement placement) const;

  const Cluster& cluster_;
  std::uint64_t seed_;
  std::vector<bool> taken_;
  VertexId free_;
};

}  // namespace collsim
