#pragma once

#include <memory>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// A random delay. The default is none at all.
struct Distribution {
  enum class Shape : std::uint8_t {
    constant,
    exponential,
    normal,  // a negative draw counts as zero
    log_normal,
    uniform,
    pareto,
    samples,
  };

  Shape shape = Shape::constant;
  Duration mean{};
  /// The standard deviation of `normal` and `log_normal`; half the width of `uniform`.
  Duration spread{};
  /// The index of `pareto`, above 1: the smaller, the heavier its tail.
  double tail_index = 0;
  /// Measured delays, sorted.
  std::shared_ptr<const std::vector<Duration>> samples;

  static Distribution fixed(Duration delay) { return {.mean = delay}; }
  static Distribution exponential(Duration mean) {
    return {.shape = Shape::exponential, .mean = mean};
  }

  [[nodiscard]] bool is_zero() const { return mean == Duration{} && spread == Duration{}; }
  [[nodiscard]] bool varies() const { return shape != Shape::constant && !is_zero(); }
  /// The delay below which `probability`, in (0, 1), of the draws fall.
  [[nodiscard]] Duration quantile(double probability) const;

  friend auto operator<=>(const Distribution&, const Distribution&) = default;
};

}  // namespace collsim
