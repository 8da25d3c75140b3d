#include "sim/studies/run/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sim/studies/explain/contention.hpp"
#include "sim/studies/explain/critical_path.hpp"
#include "sim/studies/explain/lower_bound.hpp"
#include "sim/studies/explain/suspects.hpp"
#include "sim/studies/run/choice.hpp"
#include "sim/studies/run/data_check.hpp"
#include "sim/studies/run/jobs.hpp"
#include "sim/studies/run/trial_details.hpp"
#include "sim/workloads/jobs_trial.hpp"

namespace collsim {
namespace {

/// Enough for a ratio of means under the same draws, and little beside a long study.
constexpr std::int64_t most_healthy_trials = 64;

/// How a run's progress divides among its stages.
struct Stages {
  Meter trials;
  Meter healthy;
  Meter explanation;
};

Stages divide_progress(const RunOptions& options, std::int64_t trials,
                       std::int64_t healthy_trials) {
  constexpr double trials_an_explanation = 10;
  const double explaining = options.explain ? trials_an_explanation : 0;
  const Meter one = options.meter.part(1 / (trials + healthy_trials + explaining));
  return {one.part(trials), one.part(healthy_trials), one.part(explaining)};
}

TrialTimer timer_of(std::shared_ptr<const Simulation> simulation, bool exact) {
  auto run = simulation->runner();
  return [simulation = std::move(simulation), run, exact](std::int64_t trial, Meter meter) {
    return run({.number = trial, .exact = exact, .meter = meter})->time;
  };
}

std::ptrdiff_t outages_in(const Scenario& scenario) {
  return std::ranges::count(scenario.faults.links, 0, &LinkFault::share);
}

/// A what-if keeps the schedule, unless it fixes an outage. Then the same algorithm is laid out
/// anew, as the library would have done.
Stopwatch stopwatch_of(const Scenario& scenario, const Simulation& simulation,
                       std::optional<Algorithm> algorithm, const RunOptions& options) {
  return [&, algorithm](const Scenario& what_if) {
    const auto timer_like = [&](const Simulation& model) {
      return timer_of(std::make_shared<Simulation>(what_if, model.schedules()), options.exact);
    };
    if (!algorithm || outages_in(what_if) == outages_in(scenario)) return timer_like(simulation);
    Scenario pinned = what_if;
    std::get<Collective>(pinned.workload).algorithm = *algorithm;
    return timer_like(*choose_schedule(pinned, options).simulation);
  };
}

Seconds mean_time(std::span<const Duration> times) {
  return std::accumulate(times.begin(), times.end(), Seconds{}) / times.size();
}

/// `times` are those of the trials from `first`, with the faults.
HealthyComparison compare_with_healthy(Scenario scenario, const Stopwatch& stopwatch,
                                       std::int64_t first, std::span<const Duration> times,
                                       int threads, Meter meter) {
  scenario.faults = without_faults(std::move(scenario.faults));
  const Seconds healthy = mean_time(
      time_trials([&] { return stopwatch(scenario); }, first, std::ssize(times), threads, meter));
  return {std::ssize(times), healthy, mean_time(times) == healthy ? 1 : mean_time(times) / healthy};
}

std::vector<Duration> iteration_times(const std::vector<std::vector<Interval>>& timings) {
  std::vector<Duration> times;
  Duration before{};
  for (const std::vector<Interval>& ranks : timings) {
    const Duration end = std::ranges::max(ranks, {}, &Interval::end).end;
    times.push_back(end - std::exchange(before, end));
  }
  return times;
}

Explanation explain(const Scenario& scenario, const Simulation& simulation,
                    const Stopwatch& stopwatch, ObservedTrial observed, int threads, Meter meter) {
  Explanation explanation{.bound = lower_bound(*scenario.cluster, scenario.workload)};
  if (simulation.schedules()->plans) {
    explanation.why_no_path = "this workload has many collectives; the table above splits its time";
  } else if (simulation.messages() > most_traced_messages) {
    explanation.why_no_path =
        fmt::format("the trial has over {} million messages", most_traced_messages / 1'000'000);
  } else if (!simulation.restarts().empty() && simulation.restarts().front().at < observed.time) {
    explanation.why_no_path = "the collective started anew on another tree";
  } else {
    explanation.path = critical_path(scenario, simulation, observed.trial, meter.part(0.5));
  }
  observed.contention = find_contention(simulation, {scenario.seed, observed.trial});
  explanation.blame =
      assign_blame(scenario, observed, stopwatch, threads, meter.part(explanation.path ? 0.5 : 1));
  return explanation;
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

/// Adaptive routing counts bytes only on the link that stands for its bundle.
std::vector<double> on_every_link(const ReducedTopology& topology, std::vector<double> carried) {
  if (topology.cluster().routing != Routing::adaptive) return carried;
  for (VertexId vertex = 0; vertex < topology.cluster().vertices.size(); ++vertex) {
    for (const Bundle& bundle : topology.bundles(topology.group_of(vertex))) {
      for (const LinkId link : topology.ports(vertex).subspan(bundle.first_port, bundle.ports)) {
        carried[link] = carried[bundle.link];
      }
    }
  }
  return carried;
}

/// A flow lasts from its sender's start to its receiver's end.
std::vector<Interval> by_flow(const std::vector<Interval>& ends) {
  std::vector<Interval> flows;
  for (std::size_t sender = 0; sender < ends.size(); sender += 2) {
    flows.push_back({ends[sender].start, ends[sender + 1].end});
  }
  return flows;
}

void add_bandwidths(const Workload& workload, RunResult& result) {
  double bytes = 0;
  double to_bus = 1;
  if (const auto* collective = std::get_if<Collective>(&workload)) {
    bytes = 1.0 * collective->size().count * collective->iterations;
    to_bus = bus_factor(collective->op, collective->rank_count());
  } else if (const auto* flows = std::get_if<std::vector<Flow>>(&workload)) {
    for (const Flow& flow : *flows) bytes += flow.size.count;
  }
  if (result.time > Seconds{}) result.algbw = {bytes / result.time.count()};
  result.busbw = result.algbw * to_bus;
}

}  // namespace

RunResult run_scenario(const Scenario& scenario, const RunOptions& options) {
  const std::int64_t trials = options.only_trial ? 1 : scenario.trials;
  const bool compares = options.against_healthy && !scenario.faults.empty();
  const std::int64_t healthy_trials = compares ? std::min(trials, most_healthy_trials) : 0;
  const Stages stages = divide_progress(options, trials, healthy_trials);

  RunOptions choosing = options;
  choosing.meter = stages.trials.part(options.only_trial ? 0 : 1);
  Choice choice = choose_schedule(scenario, choosing);
  const std::shared_ptr<const Simulation> simulation = std::move(choice.simulation);
  if (options.for_trace) refuse_long_trace(scenario, *simulation);
  const auto* collective = std::get_if<Collective>(&scenario.workload);
  RunResult result{.algorithm = choice.algorithm,
                   .protocol = choice.protocol,
                   .channels = choice.channels,
                   .candidates = std::move(choice.candidates),
                   .messages = static_cast<std::int64_t>(std::min(simulation->messages(), 9e18))};
  if (collective != nullptr) {
    result.check = check_collective(simulation->schedule(), *collective, options, scenario.seed);
  } else if (const auto& plans = simulation->schedules()->plans) {
    result.check = check_exchanges(*plans, options, scenario.seed);
    result.as_flows = !times_every_message(scenario, *plans, options.exact);
  }

  const std::int64_t first = options.only_trial.value_or(0);
  std::vector<Duration> times;
  result.trial = first;
  if (trials > 1) {
    times = time_trials([&] { return timer_of(simulation, options.exact); }, first, trials,
                        options.threads, stages.trials);
    result.trials = summarise(times);
    result.trial = result.trials->median_number;
  }
  Trial trial = result.trial == 0 && choice.first_trial
                    ? std::move(*choice.first_trial)
                    : *simulation->runner()({.number = result.trial,
                                             .exact = options.exact,
                                             .meter = stages.trials.part(trials > 1 ? 0 : 1)});
  if (times.empty()) times = {trial.time};

  const Stopwatch stopwatch = stopwatch_of(scenario, *simulation, result.algorithm, options);
  if (compares) {
    result.healthy =
        compare_with_healthy(scenario, stopwatch, first, std::span{times}.first(healthy_trials),
                             options.threads, stages.healthy);
  }
  if (options.explain) {
    result.explanation = explain(scenario, *simulation, stopwatch, {result.trial, trial.time},
                                 options.threads, stages.explanation);
  }
  if (trial.timings.size() > 1) result.iterations = summarise(iteration_times(trial.timings));
  result.time = trial.time;
  result.busiest_link = busiest_link(*scenario.cluster, trial);
  result.timings = std::move(trial.timings);
  if (options.keep_details) {
    result.details = {simulation, options.exact,
                      on_every_link(simulation->topology(), std::move(trial.carried)),
                      std::move(times)};
  }

  if (std::holds_alternative<std::vector<Flow>>(scenario.workload)) {
    result.timings.front() = by_flow(result.timings.front());
  }
  result.jobs = compare_jobs(scenario, std::move(trial.jobs), result.trial, options);
  add_bandwidths(scenario.workload, result);
  return result;
}

}  // namespace collsim
