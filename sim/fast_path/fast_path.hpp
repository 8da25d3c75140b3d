#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/fast_path/fold.hpp"
#include "sim/fast_path/recurrence.hpp"

namespace collsim {

/// Times runs of a schedule, each alone on the network as it was when this was made, and with less
/// work than an event for each message. The times are those of the events.
class FastPath {
 public:
  /// Whether the fast paths model all that happens, and have messages enough to repay their set-up.
  static bool suits(const Cluster& cluster, const Schedule& schedule, std::int64_t runs);

  /// `meter` is for one run.
  FastPath(Network& network, const Schedule& schedule, const Draws& draws, Meter meter);
  FastPath(const FastPath&) = delete;
  FastPath& operator=(const FastPath&) = delete;

  [[nodiscard]] const RoutedSchedule& routed() const { return whole_; }

  /// When each rank finishes, or `too_long` for some if the run outlasts `deadline`.
  /// Nothing if it cannot finish. `series` tells its jitter from that of other runs.
  std::optional<std::vector<Duration>> finishes(std::span<const Duration> joins,
                                                std::int64_t series, Duration deadline = never);

  /// Whether the last run would have met the one before it on a link, so that its times are wrong.
  [[nodiscard]] bool last_runs_overlap() const;

 private:
  [[nodiscard]] std::optional<Duration> shift_since_last(std::span<const Duration> joins) const;
  std::vector<ConnectionTimes> pass(std::span<const Duration> joins, std::int64_t series,
                                    Duration deadline);

  const Schedule& schedule_;
  Meter meter_;
  RoutedSchedule whole_;
  bool is_cut_;
  std::optional<Folded> folded_;
  std::optional<Recurrence> recurrence_;
  std::vector<Duration> last_joins_;
  std::vector<ConnectionTimes> last_;  // by connection
  std::vector<ConnectionTimes> before_last_;
};

}  // namespace collsim
