#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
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

/// Watches rounds that all follow one rule, for a period over which each connection gains a fixed
/// time. It compares the history with a snapshot that it renews at doubling intervals (Brent,
/// 1980).
class PeriodFinder {
 public:
  PeriodFinder(const History& history, std::vector<std::uint32_t> connections);

  /// Call after each round. Gives the period once it has held twice running, with the same gains.
  std::optional<std::int64_t> observe();

  [[nodiscard]] std::span<const std::uint32_t> connections() const { return connections_; }
  /// In the order of `connections`.
  [[nodiscard]] std::span<const Duration> gains() const { return gains_; }

 private:
  void take_snapshot();
  [[nodiscard]] Duration gain(std::size_t index, std::uint32_t age) const;
  bool gains_are_even();

  const History& history_;
  std::vector<std::uint32_t> connections_;
  std::vector<Duration> snapshot_;  // by connection, then by age
  std::int64_t rounds_since_ = 0;
  std::int64_t patience_ = 4;
  std::size_t last_uneven_ = 0;
  std::int64_t allowance_ = 0;  // connections that may still be looked at
  std::int64_t period_ = 0;     // that ended at the snapshot
  std::vector<Duration> gains_;
};

}  // namespace collsim
