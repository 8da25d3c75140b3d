#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/shortcuts/fold.hpp"
#include "sim/shortcuts/recurrence.hpp"

namespace collsim {

/// Times one run of a schedule after another, each alone on a network that does not change, and
/// with less work than an event for each message. The times are those of the events.
class ShortCut {
 public:
  /// Whether the short cuts model all that happens, and have messages enough to repay their set-up.
  static bool suits(const Cluster& cluster, const Schedule& schedule, std::int64_t runs);

  /// `meter` is for one run.
  ShortCut(Network& network, const Schedule& schedule, const Draws& draws, Meter meter);
  ShortCut(const ShortCut&) = delete;
  ShortCut& operator=(const ShortCut&) = delete;

  /// When each rank finishes the next run, or `too_long` for some if it outlasts `deadline`.
  /// Nothing if it cannot finish, or would meet the run before it on a link.
  std::optional<std::vector<Duration>> finishes(std::span<const Duration> joins, Duration deadline);

  /// Bytes by link, in one run.
  [[nodiscard]] const std::vector<double>& carried() const { return carried_; }

 private:
  [[nodiscard]] std::optional<Duration> shift_since_last(std::span<const Duration> joins) const;
  std::vector<Passage> pass(std::span<const Duration> joins, Duration deadline);
  [[nodiscard]] bool overlaps_last(std::span<const Passage> passages) const;

  Network& network_;
  const Schedule& schedule_;
  Meter meter_;
  std::vector<double> carried_;
  Circuit whole_;
  std::optional<Folded> folded_;
  std::optional<Recurrence> recurrence_;
  std::int64_t runs_ = 0;
  std::vector<Duration> last_joins_;
  std::vector<Passage> last_passages_;  // by stream
};

}  // namespace collsim
