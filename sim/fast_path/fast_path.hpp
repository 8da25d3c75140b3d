#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/fast_path/equal_connections.hpp"
#include "sim/fast_path/recurrence.hpp"

namespace collsim {

/// Times runs of a routed schedule, each with the network to itself, and with less work than an
/// event for each message. The times are those of the events.
class FastPath {
 public:
  explicit FastPath(RoutedSchedule routed) : whole_{std::move(routed)} {}
  FastPath(const FastPath&) = delete;
  FastPath& operator=(const FastPath&) = delete;

  [[nodiscard]] const RoutedSchedule& routed() const { return whole_; }

  /// By connection, as are `starts`. Nothing if it cannot finish.
  std::optional<std::vector<ConnectionTimes>> run(std::span<const ConnectionStart> starts,
                                                  const RunInputs& inputs);

 private:
  using Times = std::optional<std::vector<ConnectionTimes>>;

  [[nodiscard]] const RoutedSchedule& distinct() const {
    return folded_ ? folded_->routed : whole_;
  }
  void prepare(std::span<const ConnectionStart> starts);
  Times time_distinct(std::span<const ConnectionStart> starts, const RunInputs& inputs);

  RoutedSchedule whole_;

  std::optional<Folded> folded_;
  std::vector<Component> components_;  // of the distinct connections; none where they stay together
  std::vector<std::optional<Recurrence>> recurrences_;  // one for each, or one for all
};

}  // namespace collsim
