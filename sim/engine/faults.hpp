#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/draws.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// When a fault holds: from `start` for `duration`, and again each `every`.
struct Window {
  Duration start{};
  Duration duration = never;
  Duration every = never;  // longer than `duration` when it repeats

  [[nodiscard]] bool holds_at(Duration time) const;
  [[nodiscard]] bool is_for_ever() const { return start == Duration{} && duration == never; }
  [[nodiscard]] bool lasts_until(Duration end) const {
    return start == Duration{} && duration >= end;
  }
  /// The first moment after `time` at which it begins or ends, or `never`.
  [[nodiscard]] Duration edge_after(Duration time) const;
};

/// Stops in which a GPU does nothing: one at the start of its fault's window, or one each period.
struct Pauses {
  Distribution length;
  Duration every = never;
  bool at_random = false;  // each GPU's, anywhere in its period
};

/// Those that apply, as "late+slow".
std::string joined_causes(std::initializer_list<std::pair<std::string_view, bool>> causes);

struct RankFault {
  std::vector<VertexId> gpus;  // one for `rank:`, all of a node's for `node:`
  Distribution delay;          // joins each iteration this late
  double slowdown = 1;         // of its compute and its reductions
  Window window;
  bool never_joins = false;
  Pauses pauses;
  /// Keys its draws, which so stay the same when another fault is taken away.
  std::uint32_t number = 0;

  // What each trial draws anew.
  std::vector<std::vector<VertexId>> candidates;  // of which `picks` replace `gpus`
  std::uint32_t picks = 0;
  Distribution slowdowns;  // replace `slowdown` for each GPU: how long a second's work takes

  /// Whether each GPU's delays or pauses are its own.
  [[nodiscard]] bool draws_times() const {
    return delay.varies() || pauses.length.varies() || pauses.at_random;
  }
  /// What it does, in the words of a blame list. Empty if it does nothing.
  [[nodiscard]] std::string cause() const {
    return joined_causes({{"late", never_joins || !delay.is_zero()},
                          {"slow", slowdown != 1 || !slowdowns.is_zero()},
                          {"pauses", !pauses.length.is_zero()}});
  }
};

struct LinkFault {
  std::vector<LinkId> links;             // both directions, unless `one_way`
  std::optional<VertexId> whole_switch;  // for `switch:`, whose links are all listed
  double share = 1;                      // of the nominal bandwidth; 0 when down
  Duration latency{};
  Distribution jitter;
  Duration reroute_delay{};
  Window window;
  bool is_of_pcie = false;  // which feeds the links
  double loss = 0;          // of packets

  /// As for a RankFault.
  [[nodiscard]] std::string cause() const {
    if (share == 0) return window.every == never ? "down" : "flapping";
    return joined_causes({{"bandwidth", share < 1},
                          {"latency", latency > Duration{}},
                          {"jitter", !jitter.is_zero()},
                          {"loss", loss > 0}});
  }
};

/// Other users' flows, which take their fair share of each link for as long as the window holds.
struct Traffic {
  std::vector<std::pair<VertexId, VertexId>> pairs;
  Bandwidth rate = unlimited;  // the most that each wants
  Window window;
  std::uint32_t number = 0;  // keys its routes
};

/// Silent corruption, which takes no time.
struct BitFlip {
  std::vector<VertexId> gpus;  // in whose inputs
  std::vector<LinkId> links;   // or else on which, each time that it passes
  int bit = 0;
  std::int64_t element = 0;
};

/// Where faults overlap, factors multiply and delays add.
struct Faults {
  std::vector<RankFault> ranks;
  std::vector<LinkFault> links;
  std::vector<Traffic> traffic;
  std::vector<BitFlip> flips;

  /// Of those that take time.
  [[nodiscard]] bool empty() const { return ranks.empty() && links.empty() && traffic.empty(); }
  /// Whether they may differ between trials.
  [[nodiscard]] bool are_random() const;
};

/// The faults of one trial, with their GPUs and slowdowns drawn.
std::vector<RankFault> drawn_for_trial(std::span<const RankFault> faults, const Draws& draws);

}  // namespace collsim
