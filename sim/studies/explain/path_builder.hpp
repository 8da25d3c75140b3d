#pragma once

#include "sim/runtime/op_log.hpp"
#include "sim/runtime/trial.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

/// Grows a critical path backwards from the end of a trial.
struct PathBuilder {
  Duration now{};
  std::uint32_t label = 0;
  std::vector<PathSegment> segments;  // the latest first

  /// Does nothing unless `to` is earlier than `now`.
  void go_back(Duration to, Spent kind, VertexId who) {
    if (to >= now) return;
    if (segments.empty() || segments.back().kind != kind || segments.back().rank != who ||
        segments.back().label != label) {
      segments.push_back({who, to, now, kind, label});
    }
    now = segments.back().from = to;
  }
};

/// The network as it was at any moment of a trial.
struct PastNetwork {
  PastNetwork(const Simulation& simulation, Draws draws, std::span<const RankFault> faults)
      : as_it_was{simulation.network()}, with_sound_gpus{simulation.network()}, draws{draws} {
    as_it_was->start_trial(faults, {});
  }

  std::shared_ptr<Network> as_it_was;
  std::shared_ptr<Network> with_sound_gpus;
  Draws draws;
};

}  // namespace collsim
