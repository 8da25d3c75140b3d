#include "sim/studies/diagnose/forward_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sim/studies/run/prepare.hpp"

namespace collsim {
namespace {

constexpr double worst_slowdown = 1e4;
constexpr int most_fitting_steps = 10;

template <class DurationOf>
Profile mean_by_rank(const Observation& observation, Rank ranks, const DurationOf& duration_of) {
  std::vector<std::vector<double>> durations(ranks);
  for (const Timing& timing : observation) {
    durations[timing.rank].push_back(Seconds{duration_of(timing)}.count());
  }
  Profile profile;
  for (const auto& own : durations) {
    profile.by_rank.push_back(own.empty() ? std::nullopt : std::optional{mean_of(own)});
  }
  return profile;
}

/// What a severity adds to the time.
struct Probe {
  double severity = 0;
  double added = 0;
};

}  // namespace

std::vector<double> Profile::seen() const {
  std::vector<double> values;
  for (const auto& value : by_rank) {
    if (value) values.push_back(*value);
  }
  return values;
}

double Profile::highest() const { return std::ranges::max(seen()); }
double Profile::lowest() const { return std::ranges::min(seen()); }
double Profile::median() const { return median_of(seen()); }
double Profile::scatter() const { return deviation_of(seen()); }

Profile operator-(Profile a, const Profile& b) {
  for (std::size_t rank = 0; rank < a.by_rank.size(); ++rank) {
    if (auto& value = a.by_rank[rank]) *value -= b.by_rank[rank].value_or(0);
  }
  return a;
}

double mean_of(const std::vector<double>& values) {
  return values.empty() ? 0 : std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double deviation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / values.size());
}

ForwardModel::ForwardModel(Scenario scenario, const Observation& observation, RunOptions options)
    : scenario_{std::move(scenario)},
      observation_{observation},
      options_{options},
      observed_{mean_by_rank(observation, scenario_.workload.gpus().size(),
                             [](const Timing& timing) { return timing.duration; })} {}

Profile ForwardModel::simulate(std::span<const FaultHypothesis> hypotheses,
                               std::int64_t trial) const {
  ++runs_;
  options_.meter.advance(0);
  const Scenario faulty = with_faults(scenario_, hypotheses);
  const auto simulation = prepare(faulty, options_).simulation;
  const auto timings =
      simulation->runner()(trial_options(options_, trial, options_.meter))->timings;
  return mean_by_rank(observation_, observed_.by_rank.size(), [&](const Timing& timing) {
    const Interval& interval = timings[timing.iteration % timings.size()][timing.rank];
    return interval.end - interval.start;
  });
}

// The misfit is that of the pattern over ranks. The level counts only where it is plainly missed,
// since it is fitted, and carries the jitter that all ranks share.
FaultFit ForwardModel::fit_of(std::vector<FaultHypothesis> hypotheses) const {
  constexpr double level_slack = 0.015;
  const Profile simulated = simulate(hypotheses);
  FaultFit fitted{std::move(hypotheses), observed_ - simulated, simulated.highest()};
  const double target = observed_.highest();
  const double missed = std::max(0.0, std::abs(target - fitted.time) - level_slack * target);
  fitted.misfit = std::hypot(fitted.residual.scatter(), missed);
  return fitted;
}

// Time is flat in severity until the part is the bottleneck, and nearly linear from there. So the
// search grows until it feels the part, and then takes secant steps within what it has bracketed.
FaultFit ForwardModel::fit(const FaultFit& base, FaultHypothesis hypothesis,
                           double precision) const {
  const double target = observed_.highest();
  const double wanted = target - base.time;
  const double most = hypothesis.adds_time() ? 2 * target : worst_slowdown;
  double low = 0;
  double high = most;
  std::optional<Probe> last;
  std::optional<FaultFit> best;
  for (int step = 0; step < most_fitting_steps; ++step) {
    auto hypotheses = base.hypotheses;
    hypotheses.push_back(hypothesis);
    FaultFit fitted = fit_of(std::move(hypotheses));
    const Probe probe{hypothesis.severity, fitted.time - base.time};
    if (!best || std::abs(fitted.time - target) < std::abs(best->time - target)) {
      best = std::move(fitted);
    }
    if (std::abs(probe.added - wanted) <= precision * wanted) break;
    (probe.added < wanted ? low : high) = probe.severity;
    if (low >= most) break;

    double next = (step < 2 ? 8 : 64) * probe.severity;
    if (probe.added > wanted / 50) {
      const Probe other = last.value_or(Probe{});
      const double slope = (probe.added - other.added) / (probe.severity - other.severity);
      if (slope > 0) next = probe.severity + (wanted - probe.added) / slope;
      last = probe;
    }
    const bool strays = next <= low || (next >= high && high < most);
    hypothesis.severity = strays ? (low + high) / 2 : std::min(next, most);
  }
  return std::move(*best);
}

}  // namespace collsim
