#include "sim/studies/run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/data/check.hpp"
#include "sim/studies/choice.hpp"
#include "sim/studies/parallel.hpp"

namespace collsim {
namespace {

/// By nearest rank, so that every percentile is the time of a real trial.
std::size_t percentile_position(std::size_t count, double fraction) {
  return static_cast<std::size_t>(std::ceil(fraction * count - 1e-9)) - 1;
}

/// Runs all trials, and returns the number of the median one.
std::int64_t summarise_trials(const Scenario& scenario, const Simulation& simulation,
                              const RunOptions& options, TrialSummary& summary) {
  std::vector<std::pair<Duration, std::int64_t>> times(scenario.trials);
  const Meter meter = options.meter.part(1.0 / scenario.trials);
  for_each_in_parallel(scenario.trials, options.threads, [&] {
    return [&, run = simulation.runner()](std::int64_t number) {
      times[number] = {run({.number = number, .exact = options.exact, .meter = meter})->time,
                       number};
    };
  });
  std::ranges::sort(times);
  Seconds total{};
  for (const auto& [time, number] : times) total += time;
  const auto [median, median_trial] = times[percentile_position(times.size(), 0.5)];
  summary = {.count = scenario.trials,
             .mean = total / scenario.trials,
             .p50 = median,
             .p99 = times[percentile_position(times.size(), 0.99)].first,
             .max = times.back().first};
  return median_trial;
}

std::optional<BusiestLink> busiest_link(const Cluster& cluster, const Trial& trial) {
  std::optional<BusiestLink> busiest;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const Cable& cable = cluster.cable_of(link);
    if (trial.carried[link] == 0 || cable.medium == Medium::pcie) continue;
    const Bytes bytes{std::llround(std::min(trial.carried[link], 9e18))};
    const Bandwidth rate{trial.carried[link] / Seconds{std::max(trial.time, Duration{1})}.count()};
    const double utilization = rate / cable.spec.bandwidth;
    // Rounding must not decide among equals.
    if (!busiest || utilization > busiest->utilization * (1 + 1e-9)) {
      busiest = {link, bytes, utilization};
    }
  }
  return busiest;
}

/// A flow lasts from its sender's start to its receiver's end.
std::vector<Interval> by_flow(const std::vector<Interval>& ends) {
  std::vector<Interval> flows;
  for (std::size_t sender = 0; sender < ends.size(); sender += 2) {
    flows.push_back({ends[sender].start, ends[sender + 1].end});
  }
  return flows;
}

}  // namespace

RunResult run_scenario(const Scenario& scenario, const RunOptions& options) {
  Choice choice = choose_schedule(scenario, options);
  const Simulation& simulation = *choice.simulation;
  const auto* collective = std::get_if<Collective>(&scenario.workload);
  RunResult result{.algorithm = choice.algorithm,
                   .protocol = choice.protocol,
                   .channels = choice.channels,
                   .candidates = std::move(choice.candidates),
                   .messages = simulation.schedule().messages() * iterations_of(scenario.workload)};
  if (collective != nullptr) {
    result.check = check_data(simulation.schedule(), *collective, options.check, scenario.seed,
                              options.meter.part(0));
  }

  const std::int64_t shown =
      scenario.trials > 1 ? summarise_trials(scenario, simulation, options, result.trials.emplace())
                          : 0;
  Trial trial =
      shown == 0 && choice.first_trial
          ? std::move(*choice.first_trial)
          : *simulation.runner()({.number = shown,
                                  .exact = options.exact,
                                  .meter = options.meter.part(scenario.trials > 1 ? 0 : 1)});
  result.time = trial.time;
  result.busiest_link = busiest_link(*scenario.cluster, trial);
  result.timings = std::move(trial.timings);

  double bytes = 0;
  if (collective != nullptr) {
    bytes = 1.0 * collective->size().count * collective->iterations;
  } else {
    result.timings.front() = by_flow(result.timings.front());
    for (const Flow& flow : std::get<std::vector<Flow>>(scenario.workload))
      bytes += flow.size.count;
  }
  if (result.time > Seconds{}) result.algbw = {bytes / result.time.count()};
  result.busbw = result.algbw *
                 (collective == nullptr ? 1 : bus_factor(collective->op, collective->rank_count()));
  return result;
}

}  // namespace collsim
