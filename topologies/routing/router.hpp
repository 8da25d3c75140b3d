#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "topologies/routing/shortest_paths.hpp"

namespace collsim {

struct RouteRequest {
  VertexId from = 0;
  VertexId to = 0;
  std::uint64_t hash = 0;
  /// Under ECMP: how many routes share it evenly, each hashed apart, over its GPUs' NICs in turn.
  std::uint32_t paths = 1;
};

struct Route {
  std::vector<Load> loads;
  std::vector<LinkId> path;  // whose latencies and jitter the message meets

  void clear() {
    loads.clear();
    path.clear();
  }
};

/// Finds routes on demand, and remembers them by pair of switches. One for each thread.
class Router {
 public:
  /// `damage` may name only links that the reduced topology keeps distinct.
  explicit Router(const ReducedTopology& topology, DamageMap damage = {});

  /// The strictest reach that joins two vertices. Ask the healthy cluster's router, so that a
  /// fault never opens a route through a GPU.
  Reach reach_between(VertexId from, VertexId to);

  /// Adds the connection's route to `route`, or returns false if there is none.
  bool extend(Route& route, const RouteRequest& request, Reach reach);

 private:
  /// A GPU's only link under some reach, and the switch behind it.
  struct Access {
    std::optional<LinkId> link;
    VertexId gateway = 0;
    Bandwidth bandwidth = unlimited;
  };

  [[nodiscard]] Access access(VertexId vertex, Reach reach) const;
  [[nodiscard]] Access find_access(VertexId gpu, Reach reach) const;
  const ShortestPathDag& dag(VertexId from, VertexId to, Reach reach);
  void hash_through(Route& route, const ShortestPathDag& ways, VertexId from, Bandwidth width,
                    const RouteRequest& request, std::uint32_t path) const;

  const ReducedTopology& topology_;
  ShortestPathFinder finder_;
  std::vector<std::array<Access, 2>> access_;  // by GPU: over NVLink, and over the network
  std::unordered_map<std::uint64_t, ShortestPathDag> dags_;
  const std::pair<const std::uint64_t, ShortestPathDag>* latest_ =
      nullptr;  // each is asked for twice
  std::size_t remembered_steps_ = 0;
  std::vector<std::uint32_t> place_of_;  // by link
};

}  // namespace collsim
