#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/schedule/schedule.hpp"

namespace collsim {

/// When each connection's messages of the last few rounds left and arrived: a ring of rows.
class History {
 public:
  History() = default;
  History(std::uint32_t connections, std::uint32_t depth)
      : connections_{connections}, depth_{depth}, cells_(std::size_t{2} * connections * depth) {}

  [[nodiscard]] std::uint32_t depth() const { return depth_; }
  [[nodiscard]] std::span<const Duration> cells() const { return cells_; }
  /// Where a round's row begins among the cells, counting from the current one.
  [[nodiscard]] std::uint32_t origin(std::int64_t ahead = 0) const {
    const std::size_t unwrapped =
        origin_ + (ahead < depth_ ? ahead : ahead % depth_) * 2 * connections_;
    return unwrapped < cells_.size() ? unwrapped : unwrapped - cells_.size();
  }

  /// How far a cell lies after the origin, wrapping round, whichever round it is.
  [[nodiscard]] std::uint32_t tap(std::uint32_t connection, Until until, std::uint32_t age) const {
    return (depth_ - age) % depth_ * 2 * connections_ +
           static_cast<std::uint32_t>(until) * connections_ + connection;
  }
  [[nodiscard]] std::uint32_t connection_of(std::uint32_t tap) const { return tap % connections_; }
  [[nodiscard]] std::uint32_t age_of(std::uint32_t tap) const {
    return (depth_ - tap / (2 * connections_)) % depth_;
  }

  [[nodiscard]] Duration at(std::uint32_t connection, Until until, std::uint32_t age) const {
    return cells_[(origin_ + tap(connection, until, age)) % cells_.size()];
  }
  Duration* cell(std::uint32_t origin, std::uint32_t connection, Until until) {
    return &cells_[origin + static_cast<std::uint32_t>(until) * connections_ + connection];
  }

  void move_on(std::int64_t rounds) { origin_ = origin(rounds); }
  void delay(std::uint32_t connection, Duration by) {
    for (std::size_t cell = connection; cell < cells_.size(); cell += connections_) {
      cells_[cell] = extended(cells_[cell], by);
    }
  }
  void clear() { std::ranges::fill(cells_, Duration{}); }

 private:
  std::uint32_t connections_ = 0;
  std::uint32_t depth_ = 0;
  std::uint32_t origin_ = 0;
  std::vector<Duration> cells_;
};

}  // namespace collsim
