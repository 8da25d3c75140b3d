#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/runtime/scenario.hpp"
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

/// Of one or more values.
inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Gives the time of one scenario's trial. For one thread.
using TrialTimer = std::function<Duration(std::int64_t trial, Meter meter)>;

/// All that trials and blame need to know of a workload. It is handed the scenario as it is, or
/// with other faults or routing, and times it with the same algorithms. The scenario must outlive
/// the timer.
using Stopwatch = std::function<TrialTimer(const Scenario& scenario)>;

/// The times of the trials from `first` to before `first + count`.
std::vector<Duration> time_trials(const std::function<TrialTimer()>& make_timer, std::int64_t first,
                                  std::int64_t count, int threads, Meter meter);

}  // namespace collsim
