#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sim/runtime/link_overlap.hpp"
#include "sim/runtime/solo_runs.hpp"
#include "sim/runtime/trial_context.hpp"

namespace collsim {

/// Runs each call as one aggregate flow. The call is simulated alone, with its members' times of
/// joining, its jitter and its pauses. From the last join it then loads its links at its mean
/// rates, and takes longer if other flows hold it back. When the network changes, the rest of it
/// goes at the pace of a run alone on the new network.
///
/// A call that meets no other and no change has the times of its messages. Otherwise its error is
///
///   that of `LinkOverlap` + sharing_error * (time lost to others) + burstiness * (its duration)
///
/// where the last term counts only if a change touched it.
class WholeCalls {
 public:
  /// `meter` is for the whole trial.
  WholeCalls(const TrialContext& context, SoloRuns& solo_runs, Duration deadline, Meter meter);

  void join(CollectiveCall& call);
  /// At its alarm.
  void start(std::uint32_t id);
  void route_flow(std::uint32_t id, Path& path, double bytes_left);
  /// At the end of its flow.
  void finish(std::uint32_t id);
  /// Starts the calls again whose plans have just been replaced.
  void restart();
  /// After a run: throws Unfinished if a call is cut off.
  void report_cut_off() const;

  [[nodiscard]] std::int64_t calls() const { return calls_; }
  /// By class of groups: whether any call had an error.
  [[nodiscard]] const std::vector<bool>& inexact() const { return inexact_; }
  /// Adds the bytes of each link.
  void add_carried(std::vector<double>& carried) const;

 private:
  /// What the calls of a class of groups put on one link, which stands for its class.
  struct FoldedLink {
    LinkId link = 0;
    double copies = 0;
    double bytes = 0;  // in a call
    double peak = 0;   // as a share of its capacity
  };

  struct RouteUse {
    std::vector<FoldedLink> links;
    double calls = 0;
    std::shared_ptr<const SoloRun> latest;
    Duration latest_join{};
  };

  struct Running {
    CollectiveCall* call = nullptr;
    std::optional<FlowId> flow;
    std::vector<Duration> joins;  // by member
    Duration last_join{};
    const PlanRoute* route = nullptr;
    RouteUse* use = nullptr;
    std::shared_ptr<const SoloRun> solo;  // none while it is cut off
    std::vector<LinkShare> shares;
    double bytes = 1;       // of the flow
    double left = 1;        // of the whole, when it took its route
    Duration since{};       // which was then
    Duration due{};         // were it not held back from then on
    Duration shared{};      // lost to others
    double burstiness = 0;  // the most that it has had
    bool is_touched = false;
    Seconds error{};
  };

  void take_route(Running& running, Meter meter);
  void leave_route(Running& running, double left);
  [[nodiscard]] bool changed_since(const Running& running, Duration from);
  void add_loads(RouteUse& use, const PlanRoute& route, double groups);
  RouteUse& use_of(const PlanRoute& route, const CollectiveCall& call);
  [[nodiscard]] Duration paused_while_held(const Running& running) const;

  const TrialContext& context_;
  SoloRuns& solo_runs_;
  Duration deadline_;
  Meter meter_;
  std::optional<LinkOverlap> overlap_;  // none where there is nothing to meet
  std::deque<Running> running_;
  std::vector<std::uint32_t> spare_;
  std::deque<RouteUse> uses_;
  std::vector<RouteUse*> use_of_;  // by the route's number
  std::vector<bool> inexact_;
  std::vector<Interval> slot_ends_;  // the earliest and the latest of its members
  std::int64_t calls_ = 0;
};

}  // namespace collsim
