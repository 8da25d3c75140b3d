#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {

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
