#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topologies/cluster.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// Switches that no route can tell apart, such as the spines of a pod. A GPU's group is its id.
using GroupId = std::uint32_t;

/// The equal links from one group to another. Spread traffic loads them all alike.
struct Bundle {
  GroupId to = 0;
  LinkId link = 0;               // stands for them all
  std::uint32_t first_port = 0;  // where they start among each member's ports
  std::uint32_t ports = 0;       // of each member
  Bandwidth trunk;               // all the cables between one pair of neighbours
};

/// What must stay apart from its equals.
struct Distinctions {
  std::vector<VertexId> vertices;  // the ends of routes, beside the GPUs
  std::vector<LinkId> links;       // that may change
};

/// Each vertex's outgoing links.
Jagged<LinkId> ports_of(const Cluster& cluster);

/// A cluster with its symmetric switches merged. A healthy fat tree becomes a plain tree, so
/// routes are quick to find, and a spread message loads a few bundles, not thousands of links.
class ReducedTopology {
 public:
  explicit ReducedTopology(const Cluster& cluster, const Distinctions& distinctions = {});

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] GroupId groups() const { return static_cast<GroupId>(members_.size()); }
  [[nodiscard]] GroupId group_of(VertexId vertex) const { return group_of_[vertex]; }
  [[nodiscard]] std::uint32_t members(GroupId group) const { return members_[group]; }
  /// By falling `to`, so those that lead to switches come first.
  [[nodiscard]] std::span<const Bundle> bundles(GroupId group) const { return bundles_[group]; }
  [[nodiscard]] std::span<const Bundle> bundles(GroupId from, GroupId to) const;
  /// Bundle by bundle.
  [[nodiscard]] std::span<const LinkId> ports(VertexId vertex) const { return ports_[vertex]; }

 private:
  void bundle_ports(VertexId vertex, std::span<const std::uint64_t> labels);

  const Cluster& cluster_;
  Jagged<LinkId> ports_;
  std::vector<GroupId> group_of_;
  std::vector<std::uint32_t> members_;
  Jagged<Bundle> bundles_;
};

}  // namespace collsim
