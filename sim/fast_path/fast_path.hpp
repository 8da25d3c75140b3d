#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/fast_path/fold.hpp"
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
  RoutedSchedule whole_;
  bool is_prepared_ = false;
  std::optional<Folded> folded_;
  std::optional<Recurrence> recurrence_;
};

}  // namespace collsim
