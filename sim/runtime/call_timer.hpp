#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/network.hpp"
#include "sim/engine/stragglers.hpp"
#include "sim/runtime/op_log.hpp"

namespace collsim {

using Joins = boost::container::small_vector<Duration, 8>;

/// One call of a group, from its first member's joining to its last's leaving.
struct CollectiveCall {
  PlanId plan = no_plan;
  std::uint32_t group = 0;  // a class
  std::int64_t series = 0;  // tells its jitter from that of other calls
  std::span<const std::uint32_t> member_slots;
  Joins joins;  // by slot; `never` until it comes
  std::uint32_t absent = 0;
  Duration last_join{};
  std::uint32_t task = 0;  // the engine's, where it runs message by message
  Duration shared{};       // lost to other calls, where it runs whole
  CallRecord* record = nullptr;

  [[nodiscard]] Duration join_of(Rank member) const { return joins[member_slots[member]]; }
};

/// The call has the slot's time already, which may lie ahead.
using OnJoin = std::function<void(CollectiveCall& call, std::uint32_t slot)>;
/// The call is gone once its last slot has left.
using OnLeave = std::function<void(CollectiveCall& call, std::uint32_t slot, Duration end)>;

/// A time before which a class of groups will start no call beyond those that it has started.
using Foresight = std::function<Duration(std::uint32_t group)>;

/// What one trial works on.
struct TrialSetup {
  Network& network;
  const Plans& plans;
  const Stragglers& stragglers;
  Draws draws;
  Duration deadline = never;
  Meter meter;
};

/// A timing model. It is told who joins which call, and says when they leave.
class CallTimer {
 public:
  CallTimer(const TrialSetup& setup, OnLeave on_leave)
      : setup_{setup}, on_leave_{std::move(on_leave)} {}
  CallTimer(const CallTimer&) = delete;
  CallTimer& operator=(const CallTimer&) = delete;
  virtual ~CallTimer() = default;

  virtual void join(CollectiveCall& call, std::uint32_t slot) = 0;
  /// Runs until nothing more moves, or until the deadline, when it returns false.
  virtual bool run() = 0;
  /// After a run: throws Unfinished if a call that all have joined cannot end.
  virtual void report_stall() const = 0;
  /// Bytes by link.
  [[nodiscard]] virtual std::vector<double> carried() const = 0;

 protected:
  /// No rank finishes a call sooner after joining than its launch takes.
  void leave(CollectiveCall& call, std::uint32_t slot, Duration end, const Launch& launch) const {
    on_leave_(call, slot, std::max(end, extended(call.joins[slot], launch.shortest)));
  }

  TrialSetup setup_;

 private:
  OnLeave on_leave_;
};

}  // namespace collsim
