#pragma once

#include <span>
#include <vector>

#include "sim/engine/stragglers.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// What its senders' pauses cost a whole call. A member can get only so far ahead of one that it
/// waits for, so when member j begins a pause, it is behind by
///
///   delay(j) = max(its own delay so far, max over i of (delay(i) - lead(i, j)))
///
/// and the call ends later by the greatest delay. In a ring the lead grows with each hop from i to
/// j. Where nobody waits for anybody, as in an all-to-all, only a member's own pauses add up.
class CallPauses {
 public:
  CallPauses() = default;
  /// `reach` is that of the schedule. The stragglers must outlive it.
  CallPauses(const Stragglers& stragglers, PlacedSchedule placed, double reach);

  /// The longest lead, as a share of a call's time: infinite where there are no waits.
  static double reach_of(const Schedule& schedule);

  /// Of a call that would have sent from `start` to `end`.
  Duration delay(Duration start, Duration end) {
    return start >= calm_.start && end <= calm_.end ? Duration{} : look_for_pauses(start, end);
  }

 private:
  Duration look_for_pauses(Duration start, Duration end);
  [[nodiscard]] Duration follow_pauses(Duration start, Duration end) const;

  struct Pauser {
    VertexId gpu = 0;
    Participant member = 0;
  };

  Interval calm_{Duration{}, never};  // in which no member pauses
  const Stragglers* stragglers_ = nullptr;
  std::vector<Pauser> pausers_;  // one for all that pause alike
  Participant members_ = 0;
  double reach_ = 0;
};

}  // namespace collsim
