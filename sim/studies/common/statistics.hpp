#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "topologies/units.hpp"

namespace collsim {

/// A 95% confidence interval. An end is missing where the sample is too small to give it.
struct Confidence {
  std::optional<Seconds> low;
  std::optional<Seconds> high;
};

/// The distribution of the times of trials, or of iterations.
struct TimeSummary {
  std::int64_t count = 0;
  Seconds mean{};
  Seconds p50{};
  Seconds p90{};
  Seconds p99{};
  Seconds max{};
  Seconds min{};
  Confidence of_mean;
  Confidence of_p50;
  Confidence of_p90;
  Confidence of_p99;
  std::int64_t median_number = 0;  // positions in the sample
  std::int64_t worst_number = 0;
};

/// Of two times or more. Percentiles go by nearest rank, so that each is one of the times.
TimeSummary summarise(std::span<const Duration> times);

}  // namespace collsim
