#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include "topologies/distribution.hpp"
#include "topologies/hash.hpp"

namespace collsim {

enum class Drawn : std::uint8_t {
  route,
  link_jitter,
  fault_jitter,
  delay,
  input,
  sample,
  victim,
  slowdown,
  pause,
  traffic
};

/// A draw is a pure function of the seed, the trial and what is drawn, so results depend on neither
/// the order of events nor the thread count, and a what-if leaves all other draws as they were.
class Draws {
 public:
  Draws(std::uint64_t seed, std::int64_t trial) : key_{hash_of(seed, trial)} {}

  template <class... Integers>
  [[nodiscard]] std::uint64_t of(Drawn what, Integers... which) const {
    return hash_of(key_, what, which...);
  }

 private:
  std::uint64_t key_;
};

/// The draw of one message in the series that `key` names.
constexpr std::uint64_t nth_draw(std::uint64_t key, std::int64_t message) {
  return mix(key + static_cast<std::uint64_t>(message) * golden_step);
}

/// A distribution as a table of quantiles, five times quicker than a logarithm a draw.
/// The last cell holds the whole tail, so it alone is worked out exactly.
class Sampler {
 public:
  static constexpr unsigned cell_bits = 11;
  static constexpr std::uint64_t last_cell = (1U << cell_bits) - 1;

  /// Makes any sum of ordinary delays negative, so that a loop need not branch on each.
  static constexpr Duration in_the_tail = -std::chrono::hours{1};

  explicit Sampler(const Distribution& distribution) : distribution_{distribution} {
    for (std::uint64_t cell = 0; cell < last_cell; ++cell) {
      cells_[cell] = distribution.quantile((static_cast<double>(cell) + 0.5) / (last_cell + 1));
    }
    // A normal's negative draws count as zero, which lifts its mean.
    const Seconds of_table = std::accumulate(cells_.begin(), cells_.end(), Seconds{}) / last_cell;
    mean_ =
        distribution.shape == Distribution::Shape::normal ? on_clock(of_table) : distribution.mean;
    cells_[last_cell] = in_the_tail;
  }

  static constexpr std::uint64_t cell_of(std::uint64_t draw) { return draw >> (64 - cell_bits); }
  /// `in_the_tail` for the last cell.
  [[nodiscard]] const Duration* cells() const { return cells_.data(); }
  [[nodiscard]] Duration mean() const { return mean_; }
  [[nodiscard]] Duration longest_in_table() const { return cells_[last_cell - 1]; }

  Duration operator()(std::uint64_t draw) const {
    if (cell_of(draw) == last_cell) return distribution_.quantile(unit_interval(draw));
    return cells_[cell_of(draw)];
  }

 private:
  Distribution distribution_;
  Duration mean_{};
  std::array<Duration, last_cell + 1> cells_{};
};

}  // namespace collsim
