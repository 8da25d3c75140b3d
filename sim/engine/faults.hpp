#pragma once

#include <optional>
#include <span>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

/// When a fault holds: from `start` for `duration`, and again each `every`.
struct Window {
  Duration start{};
  Duration duration = never;
  Duration every = never;  // longer than `duration` when it repeats

  [[nodiscard]] bool holds_at(Duration time) const;
  /// The first moment after `time` at which it begins or ends, or `never`.
  [[nodiscard]] Duration edge_after(Duration time) const;
};

struct RankFault {
  std::vector<VertexId> gpus;  // one for `rank:`, all of a node's for `node:`
  Distribution delay;          // joins each iteration this late
  double slowdown = 1;         // of its reductions
  Window window;
};

struct LinkFault {
  std::vector<LinkId> links;             // both directions, unless `one_way`
  std::optional<VertexId> whole_switch;  // for `switch:`, whose links are all listed
  double share = 1;                      // of the nominal bandwidth; 0 when down
  Duration latency{};
  Distribution jitter;
  Duration reroute_delay{};
  Window window;
};

/// Where faults overlap, factors multiply and delays add.
struct Faults {
  std::vector<RankFault> ranks;
  std::vector<LinkFault> links;
};

/// How many times as long a GPU's arithmetic takes at some moment.
double slowdown_of(std::span<const RankFault> faults, VertexId gpu, Duration time);

}  // namespace collsim
