#include "sim/runtime/trial.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/progress.hpp"
#include "sim/runtime/equal_ranks.hpp"
#include "sim/runtime/error_sample.hpp"
#include "sim/runtime/executor.hpp"
#include "sim/runtime/flow_calls.hpp"
#include "sim/runtime/message_calls.hpp"

namespace collsim {
namespace {

/// What a timing model may ask of the executor.
struct ExecutorHooks {
  OnLeave on_leave;
  Foresight foresight;
  OpLog* log = nullptr;
};

using MakeTimer = std::function<std::unique_ptr<CallTimer>(const ExecutorHooks& hooks)>;

/// Clears the log, and gives null where the trial is too long for one.
OpLog* opened(OpLog* log, const Plans& plans, const std::shared_ptr<const Folding>& folding) {
  if (log == nullptr) return nullptr;
  *log = {log->keeps_messages, folding};
  double ops = 0;
  for (const std::uint32_t worker : folding->workers.first_member)
    ops += plans.roster().workers[worker].program->ops();
  return ops * plans.workload().iterations > most_logged_ops ? nullptr : log;
}

/// Joins the executor, which runs the programs, to a model, which times their calls.
std::optional<Trial> execute(const TrialSetup& setup, const std::shared_ptr<const Folding>& folding,
                             OpLog* log, const MakeTimer& make_timer, OnEnd on_end = {}) {
  log = opened(log, setup.plans, folding);
  std::unique_ptr<CallTimer> timer;
  ProgramExecutor executor{
      setup.network.cluster(),
      setup.plans,
      *folding,
      setup.stragglers,
      {[&](CollectiveCall& call, std::uint32_t slot) { timer->join(call, slot); },
       setup.plans.fidelity() == Fidelity::calls, std::move(on_end), log, setup.meter}};
  timer = make_timer({[&](CollectiveCall& call, std::uint32_t slot, Duration end) {
                        executor.leave(call, slot, end);
                      },
                      [&](std::uint32_t group) { return executor.next_call_from(group); }, log});
  setup.network.take_pauses();
  executor.start();
  const bool is_in_time = timer->run();
  if (!executor.is_finished()) {
    if (!is_in_time) return std::nullopt;
    timer->report_stall();
    executor.report_deadlock();
  }
  Trial trial{.carried = timer->carried(),
              .jobs = executor.job_times(),
              .calls = executor.call_times(),
              .simulated_ranks = folding->workers.count(),
              .pauses = setup.network.take_pauses()};
  trial.timings = executor.take_timings();
  trial.time = std::ranges::max(trial.timings.back(), {}, &Interval::end).end;
  if (trial.time > setup.deadline) return std::nullopt;
  if (trial.time > longest_run) throw lasts_too_long();
  return trial;
}

std::optional<Trial> run_by_messages(const TrialSetup& setup, const TrialOptions& options) {
  const bool needs_events =
      options.exact || (options.log != nullptr && options.log->keeps_messages);
  return execute(setup, std::make_shared<const Folding>(setup.plans.roster()), options.log,
                 [&](const ExecutorHooks& hooks) {
                   auto quick = needs_events ? nullptr : lone_calls(setup, hooks.on_leave);
                   return quick ? std::move(quick)
                                : message_calls(setup, hooks.on_leave, hooks.log);
                 });
}

/// The job's time is off as much as its GPUs' busy time is, on which only exposed calls bear.
Seconds error_of(const JobTimes& job, std::span<const double> errors_by_label) {
  Seconds busy{};
  Seconds error{};
  for (std::size_t label = 0; label < job.by_label.size(); ++label) {
    busy += job.by_label[label].computing + job.by_label[label].exposed;
    error += job.by_label[label].exposed * errors_by_label[label];
  }
  return std::max<Seconds>(busy > Seconds{} ? job.time * (error / busy) : error, Duration{1});
}

std::optional<Trial> run_by_calls(const TrialSetup& setup, const TrialOptions& options) {
  CallRoutes routes{setup};
  const Rivalry rivalry{setup, routes};
  const auto folding = std::make_shared<const Folding>(
      options.exact ? Folding{setup.plans.roster()} : fold_workers(setup, routes, rivalry));
  const auto make_timer = [&](const ExecutorHooks& hooks) {
    return flow_calls(setup, hooks.on_leave, routes, rivalry, *folding,
                      options.exact ? Foresight{} : hooks.foresight);
  };
  if (!options.measures_error) return execute(setup, folding, options.log, make_timer);

  ErrorSample sample{setup, routes, rivalry, *folding};
  auto trial = execute(setup, folding, options.log, make_timer,
                       [&](const CollectiveCall& call, Duration end) { sample.note(call, end); });
  if (!trial) return trial;
  const std::vector<std::vector<double>> errors = sample.measure();
  for (std::size_t job = 0; job < errors.size(); ++job)
    trial->jobs[job].error = error_of(trial->jobs[job], errors[job]);
  return trial;
}

Distinctions distinctions_for(const Plans& plans, const Faults& faults) {
  Distinctions all;
  for (const Plan& plan : plans.all())
    all.vertices.insert(all.vertices.end(), plan.vertices.begin() + plan.schedule().ranks,
                        plan.vertices.end());
  for (const LinkFault& fault : faults.links)
    all.links.insert(all.links.end(), fault.links.begin(), fault.links.end());
  for (const auto& flip : faults.flips)
    all.links.insert(all.links.end(), flip.links.begin(), flip.links.end());
  return all;
}

}  // namespace

double Trial::relative_error() const {
  double largest = 0;
  for (const JobTimes& job : jobs) {
    if (job.time > Seconds{}) largest = std::max(largest, job.error / job.time);
  }
  return largest;
}

std::optional<Trial> run_trial(const Scenario& scenario, const Plans& plans, Network& network,
                               const TrialOptions& options) {
  const Draws draws{scenario.seed, options.number};
  const Stragglers stragglers{scenario.faults.ranks, scenario.cluster->gpus(), draws};
  network.start_trial(stragglers.faults(), scenario.faults.traffic);
  const TrialSetup setup{network, plans, stragglers, draws, options.deadline, options.meter};
  return plans.fidelity() == Fidelity::calls ? run_by_calls(setup, options)
                                             : run_by_messages(setup, options);
}

Simulation::Simulation(const Scenario& scenario, std::shared_ptr<const Plans> plans)
    : scenario_{scenario},
      plans_{std::move(plans)},
      topology_{*scenario.cluster, distinctions_for(*plans_, scenario.faults)} {}

std::shared_ptr<Network> Simulation::network() const {
  const auto plans = plans_->all();
  auto network =
      std::make_shared<Network>(topology_, scenario_.faults.links,
                                plans.empty() ? Efficiency{} : plans.front().schedule().efficiency);
  network->unshare(scenario_.unshared_links);
  return network;
}

std::function<std::optional<Trial>(const TrialOptions&)> Simulation::runner() const {
  return [this, network = network()](const TrialOptions& options) {
    return run_trial(scenario_, *plans_, *network, options);
  };
}

}  // namespace collsim
