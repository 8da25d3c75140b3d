#pragma once

#include <optional>
#include <vector>

#include "sim/fast_path/history.hpp"

namespace collsim {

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
