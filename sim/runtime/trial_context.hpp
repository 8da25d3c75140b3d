#pragma once

#include "sim/engine/engine.hpp"
#include "sim/runtime/collective_call.hpp"

namespace collsim {

/// What one run of a trial works on.
struct TrialSetup {
  Network& network;
  const Plans& plans;
  const Folding& folding;
  const Stragglers& stragglers;
  Draws draws;
};

/// What both ways of running a call share.
struct TrialContext : TrialSetup {
  Engine& engine;
  OnLeave on_leave;

  /// The plan that has taken over from `id` by now.
  [[nodiscard]] PlanId current(PlanId id) const {
    while (plans[id].until <= engine.now()) id = plans[id].successor;
    return id;
  }

  /// No rank finishes a call sooner after joining than its launch takes.
  void leave(CollectiveCall& call, std::uint32_t slot, Duration end, Duration error) const {
    const Duration launched =
        extended(call.joins[slot], plans[call.plan].schedule().launch.shortest);
    on_leave(call, slot, std::max(end, launched), error);
  }
};

}  // namespace collsim
