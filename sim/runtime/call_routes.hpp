#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "sim/runtime/call_profile.hpp"
#include "sim/runtime/call_timer.hpp"

namespace collsim {

/// A plan on the network in one state.
struct PlanRoute {
  const CallProfile* profile = nullptr;
  std::vector<LinkId> links;  // in the order of the profile's
  // Of all its connections, on a lossless fabric.
  std::vector<Turn> turns;
  double window = 1;

  /// Calls `visit(link, bytes)` for each link on which a call puts any.
  template <class Visit>
  void each_load(const Visit& visit) const {
    for (std::size_t at = 0; at < links.size(); ++at) {
      if (profile->links[at].bytes > 0) visit(links[at], profile->links[at].bytes);
    }
  }
};

/// The routes and profiles of one trial's plans. Plans with one schedule, on routes of the same
/// lengths and rates, share a profile.
class CallRoutes {
 public:
  /// It leaves the network at the start of the trial.
  explicit CallRoutes(const TrialSetup& setup);

  /// Without the faults that come or go.
  [[nodiscard]] const PlanRoute& calm(PlanId id) const { return calm_[id]; }
  /// Whether such a fault touches it, so that its route is not always the calm one.
  [[nodiscard]] bool is_exposed(PlanId id) const { return is_exposed_[id]; }
  /// Whether such a fault may turn a route onto any link.
  [[nodiscard]] bool may_reroute() const { return may_reroute_; }
  /// On the network as it is now.
  const PlanRoute& now(PlanId id);

 private:
  PlanRoute find(PlanId id);
  void find_turns(const Plan& plan, PlanRoute& route) const;
  std::uint64_t probe(const Plan& plan, std::vector<LinkId>& links);
  std::span<const ConnectionId> distinct_connections(const Schedule& schedule);

  TrialSetup setup_;
  CallProfiler profiler_;
  std::unordered_map<const Schedule*, std::vector<ConnectionId>> distinct_;
  std::unordered_map<std::uint64_t, CallProfile> profiles_;  // by what `probe` gives
  std::vector<PlanRoute> calm_;
  std::vector<bool> is_exposed_;
  bool may_reroute_ = false;
  std::map<std::pair<PlanId, std::uint64_t>, PlanRoute> by_state_;
};

}  // namespace collsim
