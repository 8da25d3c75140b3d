#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "topologies/jagged.hpp"
#include "topologies/routing/reduced_topology.hpp"

namespace collsim {

/// What a route may pass through.
enum class Reach : std::uint8_t {
  nvlink,    // NVLink alone, and no GPU
  network,   // anything but NVLink and GPUs
  anything,  // GPUs too
};

/// How links differ from their cables' figures, as far as routing knows.
struct Damage {
  double share = 1;  // 0 when down
  Duration delay{};

  friend auto operator<=>(const Damage&, const Damage&) = default;
};
using DamageMap = std::map<LinkId, Damage>;

/// The part of a message that one link carries. In a bundle, each of its links carries this much.
struct Load {
  LinkId link = 0;
  double fraction = 1;
};

/// All the shortest routes between two groups, as a graph of stops that starts at stop 0.
struct ShortestPathDag {
  struct Step {
    const Bundle* bundle = nullptr;
    std::uint32_t next = 0;
    Bandwidth width;  // the nominal narrowest link of the widest way on
  };

  bool exists = false;
  Jagged<Step> steps;  // by stop; the last has none
  Bandwidth width = unlimited;
  std::vector<Load> spread;     // unless routing is by ECMP
  std::vector<LinkId> slowest;  // the route on which a spread message's last part arrives
};

class ShortestPathFinder {
 public:
  ShortestPathFinder(const ReducedTopology& topology, DamageMap damage);

  ShortestPathDag find(GroupId from, GroupId to, Reach reach);

  [[nodiscard]] bool admits(LinkId link, Reach reach) const;
  [[nodiscard]] Damage damage(LinkId link) const;

 private:
  struct Visited {
    std::uint32_t search = 0;  // which search set `distance`
    std::uint32_t distance = 0;
    std::uint32_t beside_start = 0;  // which search began next to it
    std::uint32_t listed = 0;        // which search set `stop`
    std::uint32_t stop = 0;
  };

  struct Stop {
    GroupId group = 0;
    std::uint32_t distance = 0;
  };

  template <class Visit>
  void each_way_on(GroupId group, Reach reach, const Visit& visit) const;
  bool measure_distances(GroupId from, GroupId to, Reach reach);
  void lay_steps(ShortestPathDag& dag, GroupId from, GroupId to, Reach reach);
  void measure_widths(ShortestPathDag& dag) const;
  void spread_load(ShortestPathDag& dag) const;
  void trace_slowest(ShortestPathDag& dag) const;
  [[nodiscard]] Bandwidth bandwidth_now(LinkId link) const;
  [[nodiscard]] Bandwidth trunk_now(GroupId from, const Bundle& bundle) const;

  const ReducedTopology& topology_;
  DamageMap damage_;
  std::uint32_t search_ = 0;
  std::vector<Visited> visited_;  // by group
  std::vector<GroupId> frontier_;
  std::vector<Stop> stops_;
};

}  // namespace collsim
