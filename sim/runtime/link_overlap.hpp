#pragma once

#include <span>
#include <vector>

#include "sim/runtime/plans.hpp"

namespace collsim {

/// A call's use of one link, as shares of its capacity.
struct LinkShare {
  LinkId link = 0;
  double copies = 1;  // the calls on this link that it stands for, all of which the shares count
  double mean = 0;
  double peak = 0;

  // The link's running totals when the call began.
  Seconds bursts{};
  Seconds busy{};
};

/// Estimates what is lost by treating calls that meet on a link as steady flows. Their bursts can
/// collide only while their peaks overfill it, so a call's error grows on each link at the rate
///
///   min(1, sum of peaks - 1) * min(1, sum of (peak - mean))
///
/// and is at most the time for which the others' bytes hold the link. It is zero for calls that
/// never overfill a link, whose times are then those of their messages.
class LinkOverlap {
 public:
  explicit LinkOverlap(LinkId links) : links_(links) {}

  /// For traffic that is always there.
  void occupy(LinkId link, double share);

  /// A call sends from `began`, which may have passed. Returns its error from calls that it would
  /// have met since, and which have ended.
  Seconds begin(std::span<LinkShare> shares, PlanId plan, Duration began, Duration now,
                Duration lasts);
  /// It began at `since`, and its last byte left at `left`. Returns its error in between.
  Seconds end(std::span<const LinkShare> shares, PlanId plan, Duration since, Duration left,
              Duration now);

 private:
  struct Link {
    double peak = 0;
    double mean = 0;
    Seconds bursts{};
    Seconds busy{};
    Duration since{};

    // Of the call that ended last.
    PlanId last_plan = no_plan;
    float last_peak = 0;
    Duration last_left{};
    Seconds last_busy{};

    void catch_up(Duration now);
  };

  std::vector<Link> links_;
};

}  // namespace collsim
