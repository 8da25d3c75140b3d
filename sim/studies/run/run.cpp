#include "sim/studies/run/run.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "sim/studies/common/parallel.hpp"
#include "sim/studies/explain/blame.hpp"
#include "sim/studies/explain/suspects.hpp"
#include "sim/studies/run/data_check.hpp"
#include "sim/studies/run/describe.hpp"
#include "sim/studies/run/prepare.hpp"
#include "sim/studies/run/runner_up.hpp"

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

TrialTimer timer_of(std::shared_ptr<const Simulation> simulation, const RunOptions& options) {
  auto run = simulation->runner();
  return [simulation = std::move(simulation), run, &options](std::int64_t trial, Meter meter) {
    return run(trial_options(options, trial, meter))->time;
  };
}

std::ptrdiff_t outages_in(const Scenario& scenario) {
  return std::ranges::count(scenario.faults.links, 0, &LinkFault::share);
}

/// A what-if keeps the plans, unless it fixes an outage. Then the same algorithms are laid out
/// anew, as the library would have done.
Stopwatch stopwatch_of(const Simulation& simulation, const RunOptions& options) {
  return [&](const Scenario& what_if) {
    auto plans = outages_in(what_if) == outages_in(simulation.scenario())
                     ? simulation.shared_plans()
                     : replan(what_if, simulation.plans(), options);
    return timer_of(std::make_shared<Simulation>(what_if, std::move(plans)), options);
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

Explanation explain(const Simulation& simulation, const OpLog& log, const Stopwatch& stopwatch,
                    const Trial& trial, std::int64_t number, const RunOptions& options,
                    Meter meter) {
  const Scenario& scenario = simulation.scenario();
  ObservedTrial observed{number, trial.time,
                         on_clock(Seconds{trial.time} * trial.relative_error())};
  Explanation explanation{.bound =
                              lower_bound(*scenario.cluster, simulation.plans(), *log.folding)};
  if (!log.ranks.empty())
    explanation.path = critical_path(simulation, log, observed.trial, meter.part(0));
  observed.contention = find_contention(simulation, {scenario.seed, observed.trial});
  observed.pauses = trial.pauses;
  explanation.blame = assign_blame(scenario, observed, stopwatch, options.threads, meter);
  const auto last = std::ranges::max_element(trial.jobs, {}, &JobTimes::time);
  if (trial.jobs.size() > 1)
    explanation.job = scenario.workload.jobs[last - trial.jobs.begin()].name;
  return explanation;
}

/// Null where none is asked for.
std::shared_ptr<OpLog> log_for(const Plans& plans, const RunOptions& options) {
  const std::int64_t messages = options.explain ? most_logged_messages : options.logged_messages;
  if (messages <= 0) return nullptr;
  return std::make_shared<OpLog>(
      OpLog{plans.fidelity() == Fidelity::messages && plans.messages() <= messages});
}

/// Each job's time in the same trial with the fabric to itself.
void time_jobs_alone(const Scenario& scenario, RunOptions options, RunResult& result) {
  options.meter = options.meter.part(0);
  for_each_in_parallel(std::ssize(result.jobs), options.threads, [&] {
    return [&](std::int64_t index) {
      Scenario alone = scenario;
      alone.workload.jobs = {scenario.workload.jobs[index]};
      result.jobs[index].alone =
          timer_of(prepare(alone, options).simulation, options)(result.trial, options.meter);
    };
  });
}

TimedJobs timed_jobs(const Simulation& simulation, const Trial& trial) {
  const Cluster& cluster = *simulation.scenario().cluster;
  TimedJobs timed;
  for (const JobTimes& job : trial.jobs) timed.times.push_back(job.time);
  for (LinkId link = 0; link < cluster.links() && trial.time > Duration{}; ++link) {
    if (std::min(cluster.vertices[cluster.source(link)].role,
                 cluster.vertices[cluster.target(link)].role) < Role::leaf)
      continue;
    const Bandwidth rate{trial.carried[link] / Seconds{trial.time}.count()};
    timed.uplink_load = std::max(timed.uplink_load, rate / cluster.cable_of(link).spec.bandwidth);
  }
  return timed;
}

}  // namespace

JobsTimer jobs_timer(RunOptions options) {
  options.meter = options.meter.part(0);
  return [options](const Scenario& scenario) {
    const auto simulation = prepare(scenario, options).simulation;
    return timed_jobs(*simulation, *simulation->runner()(trial_options(options, 0, options.meter)));
  };
}

RunResult run_scenario(const Scenario& scenario, RunOptions options) {
  const std::int64_t trials = options.only_trial ? 1 : scenario.trials;
  const bool compares = options.against_healthy && !scenario.faults.empty();
  const std::int64_t healthy_trials = compares ? std::min(trials, most_healthy_trials) : 0;
  const Stages stages = divide_progress(options, trials, healthy_trials);

  RunOptions choosing = options;
  choosing.meter = stages.trials.part(options.only_trial ? 0 : 1);
  Prepared prepared = prepare(scenario, choosing);
  const Simulation& simulation = *prepared.simulation;
  options.fidelity = simulation.plans().fidelity();
  options.check.threads = options.threads;
  RunResult result{.candidates = std::move(prepared.raced),
                   .check = check_collectives(simulation, options.check, options.meter.part(0))};

  const std::int64_t first = result.trial = options.only_trial.value_or(0);
  std::vector<Duration> times;
  if (trials > 1) {
    times = time_trials([&] { return timer_of(prepared.simulation, options); }, first, trials,
                        options.threads, stages.trials);
    result.trials = summarise(times);
    result.trial = result.trials->median_number;
  }

  // The result is the same with a log as without, so one with messages takes a run of its own.
  const auto log = log_for(simulation.plans(), options);
  const auto run_logging = [&](OpLog* into, Meter meter) {
    TrialOptions own = trial_options(options, result.trial, meter);
    own.log = into;
    own.measures_error = options.measures_error;
    return *simulation.runner()(own);
  };
  const bool has_run =
      result.trial == 0 && prepared.first_trial && options.fidelity == Fidelity::messages;
  OpLog* const along = log && !log->keeps_messages && !has_run ? log.get() : nullptr;
  Trial trial = has_run ? std::move(*prepared.first_trial)
                        : run_logging(along, stages.trials.part(trials > 1 ? 0 : 1));
  if (log && along == nullptr) run_logging(log.get(), options.meter.part(0));
  if (times.empty()) times = {trial.time};

  const Stopwatch stopwatch = stopwatch_of(simulation, options);
  if (compares) {
    result.healthy =
        compare_with_healthy(scenario, stopwatch, first, std::span{times}.first(healthy_trials),
                             options.threads, stages.healthy);
  }
  if (options.explain) {
    result.explanation =
        explain(simulation, *log, stopwatch, trial, result.trial, options, stages.explanation);
  }
  if (options.keep_details) {
    std::vector<double> paused_s(scenario.cluster->links());
    std::ranges::transform(trial.pauses.paused, paused_s.begin(),
                           [](Seconds time) { return time.count(); });
    result.details = {prepared.simulation, log, on_every_link(simulation.topology(), trial.carried),
                      std::move(times), on_every_link(simulation.topology(), std::move(paused_s))};
  }
  if (scenario.campaign) {
    // A long run is as fast as the mean of its trials.
    TimedJobs timed = timed_jobs(simulation, trial);
    for (Seconds& time : timed.times)
      time *= result.trials && trial.time > Duration{} ? result.trials->mean / trial.time : 1;
    result.campaign =
        simulate_campaign(scenario, timed, jobs_timer(options), options.meter.part(0));
  }
  describe_trial(simulation, std::move(trial), result);
  if (result.jobs.size() > 1) time_jobs_alone(scenario, options, result);
  warn_of_a_faster_runner_up(scenario, choosing, result);
  return result;
}

}  // namespace collsim
