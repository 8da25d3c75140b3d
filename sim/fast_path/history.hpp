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
  /// Where the current round's row begins among the cells.
  [[nodiscard]] std::uint32_t origin() const { return origin_; }

  /// How far a cell lies after the origin, wrapping round, whichever round it is.
  [[nodiscard]] std::uint32_t tap(std::uint32_t connection, Until until, std::uint32_t age) const {
    return (depth_ - age) % depth_ * 2 * connections_ +
           static_cast<std::uint32_t>(until) * connections_ + connection;
  }
  [[nodiscard]] Duration at(std::uint32_t connection, Until until, std::uint32_t age) const {
    const std::size_t back = std::size_t{2} * connections_ * age;
    const std::size_t row = origin_ >= back ? origin_ - back : origin_ + cells_.size() - back;
    return cells_[row + static_cast<std::size_t>(until) * connections_ + connection];
  }
  Duration* current(std::uint32_t connection, Until until) {
    return &cells_[origin_ + static_cast<std::uint32_t>(until) * connections_ + connection];
  }

  void next_round() {
    origin_ += 2 * connections_;
    if (origin_ == cells_.size()) origin_ = 0;
  }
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
