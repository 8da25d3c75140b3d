#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "sim/runtime/call_pauses.hpp"
#include "sim/runtime/rivalry.hpp"

namespace collsim {

/// All that a flow needs to know of its plan on one route. It lies together, since a large job's
/// time goes to cache misses.
struct alignas(64) Leg {  // NOLINT(bugprone-exception-escape): a moved vector always fits
  Launch launch;
  Duration sent{};    // as in its profile
  Duration flight{};  // from then to its end
  double bytes = 1;   // of its largest connection
  Bandwidth top_rate;
  JitterSpread* jitter = nullptr;
  double calls = 0;          // so far, with parts of those that changed their route
  std::uint32_t groups = 1;  // that it stands for
  bool is_exposed = false;
  bool has_known_rivals = false;
  bool is_staggered = false;
  Duration alone_until = Duration::min();  // nothing holds up a call that has been sent by then
  boost::container::small_vector<bool, 8> receives;  // by slot
  CallPauses pauses;
  boost::container::small_vector<Load, 4> loads;  // on contested links, for each of `bytes`
  std::vector<std::uint32_t> rivals;              // classes of groups
  std::vector<MemberSpan> stagger;                // by slot, as in its profile
  const PlanRoute* route = nullptr;
  std::vector<Turn> turns;  // between its `loads`
};

/// The legs of one run of the `calls` model, each made when it is first needed.
class CallLegs {
 public:
  /// All must outlive it.
  CallLegs(const TrialSetup& setup, CallRoutes& routes, const Rivalry& rivalry,
           const Folding& folding);

  /// Both as in CallRoutes.
  Leg& calm(PlanId id) {
    if (calm_[id] == nullptr) calm_[id] = &add(id, routes_.calm(id));
    return *calm_[id];
  }
  Leg& now(PlanId id);

  /// Bytes by link.
  [[nodiscard]] std::vector<double> carried() const;

 private:
  Leg& add(PlanId id, const PlanRoute& route);
  void add_rivals(Leg& leg, PlanId id) const;
  void add_loads(Leg& leg) const;

  TrialSetup setup_;
  CallRoutes& routes_;
  const Rivalry& rivalry_;
  const Folding& folding_;
  std::deque<Leg> legs_;
  std::vector<Leg*> calm_;  // by plan
  std::unordered_map<const PlanRoute*, Leg*> exposed_;
  std::unordered_map<const Schedule*, DelayWaves> waves_;
};

}  // namespace collsim
