#include "sim/studies/run/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "sim/engine/unfinished.hpp"
#include "sim/libraries/ideal.hpp"
#include "sim/libraries/nccl/nccl.hpp"
#include "sim/workloads/flows.hpp"
#include "sim/workloads/jobs_trial.hpp"
#include "sim/workloads/restarts.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

void check_limit(double messages, const RunOptions& options) {
  if (messages <= options.max_messages) return;
  throw InvalidConfig{
      "collective",
      fmt::format("a trial has {:.0f} messages, and the limit is {}", messages,
                  options.max_messages),
      fmt::format("use larger chunks or fewer iterations, or pass --max-messages {:.0f}",
                  messages)};
}

std::unique_ptr<Simulation> within_limits(const Scenario& scenario, Schedule schedule,
                                          const RunOptions& options,
                                          std::vector<Restart> restarts = {}) {
  check_limit(1.0 * schedule.messages() * iterations_of(scenario.workload), options);
  return std::make_unique<Simulation>(scenario, std::move(schedule), std::move(restarts));
}

Choice ideal_choice(const Scenario& scenario, Algorithm algorithm, const RunOptions& options) {
  const auto plan = [&](std::span<const LinkId> down) {
    return ideal_schedule(*scenario.cluster, std::get<Collective>(scenario.workload), algorithm,
                          down);
  };
  Schedule schedule = plan(down_from_the_start(scenario.faults.links));
  auto restarts = plan_restarts(schedule, scenario.faults.links, plan);
  return {within_limits(scenario, std::move(schedule), options, std::move(restarts)), algorithm};
}

Choice fastest_ideal(const Scenario& scenario, Operation op, const RunOptions& options) {
  Choice best;
  std::vector<Candidate> candidates;
  std::exception_ptr first_failure;
  const std::vector<Algorithm> algorithms = ideal_algorithms(op);
  const Meter meter = options.meter.part(scenario.trials > 1 ? 0 : 1.0 / algorithms.size());
  for (const Algorithm algorithm : algorithms) {
    try {
      Choice choice = ideal_choice(scenario, algorithm, options);
      const Duration record = best.first_trial ? best.first_trial->time : never;
      choice.first_trial =
          choice.simulation->runner()({.exact = options.exact, .deadline = record, .meter = meter});
      Candidate& candidate = candidates.emplace_back(Candidate{algorithm});
      if (!choice.first_trial) continue;
      candidate.time = choice.first_trial->time;
      if (choice.first_trial->time < record) best = std::move(choice);
    } catch (const InvalidConfig&) {
      if (!first_failure) first_failure = std::current_exception();
    } catch (const Unfinished&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (!best.simulation) std::rethrow_exception(first_failure);
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& one) { return one.time.value_or(Seconds::max()); });
  best.candidates = std::move(candidates);
  return best;
}

Choice nccl_choice(const Scenario& scenario, const RunOptions& options) {
  const Nccl nccl{*scenario.cluster, *scenario.nccl};
  Collective collective = std::get<Collective>(scenario.workload);
  NcclRun run = nccl.plan(collective, down_from_the_start(scenario.faults.links));
  collective.algorithm = run.algorithm;
  auto restarts = plan_restarts(
      run.schedule, scenario.faults.links,
      [&](std::span<const LinkId> down) { return nccl.plan(collective, down).schedule; });
  Choice choice{within_limits(scenario, std::move(run.schedule), options, std::move(restarts)),
                run.algorithm, run.protocol, static_cast<int>(run.channels)};
  if (run.options.size() == 1) return choice;
  for (const auto& [algorithm, protocol, estimate] : run.options) {
    choice.candidates.push_back({algorithm, estimate, protocol});
  }
  return choice;
}

/// Under `ideal`, all of an exchange's groups take what is fastest in the first, when it is
/// healthy.
Algorithm ideal_algorithm_for(const Collective& collective, const Plan* first,
                              const Scenario& scenario, RunOptions options) {
  if (collective.algorithm != Algorithm::automatic) return collective.algorithm;
  if (first != nullptr) return first->collective.algorithm;
  options.meter = options.meter.part(0);
  const Scenario alone{.cluster = scenario.cluster, .workload = collective, .seed = scenario.seed};
  return *fastest_ideal(alone, collective.op, options).algorithm;
}

Choice jobs_choice(const Scenario& scenario, const RunOptions& options) {
  const std::vector<LinkId> down = down_from_the_start(scenario.faults.links);
  std::optional<Nccl> nccl;
  if (scenario.nccl) nccl.emplace(*scenario.cluster, *scenario.nccl);
  const auto planner = [&](Collective& collective, const Plan* first) {
    options.meter.advance(0);
    if (nccl) return nccl->plan(collective, down).schedule;
    collective.algorithm = ideal_algorithm_for(collective, first, scenario, options);
    return ideal_schedule(*scenario.cluster, collective, collective.algorithm, down);
  };
  auto schedules = std::make_shared<Schedules>();
  const Plans& plans = schedules->plans.emplace(std::get<Jobs>(scenario.workload), planner);
  if (nccl) schedules->efficiency = nccl->efficiency();
  auto simulation = std::make_unique<Simulation>(scenario, std::move(schedules));
  if (times_every_message(scenario, plans, options.exact))
    check_limit(simulation->messages(), options);
  return {std::move(simulation)};
}

}  // namespace

Choice choose_schedule(const Scenario& scenario, const RunOptions& options) {
  if (std::holds_alternative<Jobs>(scenario.workload)) return jobs_choice(scenario, options);
  if (const auto* flows = std::get_if<std::vector<Flow>>(&scenario.workload)) {
    Schedule schedule = flow_schedule(*flows);
    if (scenario.nccl) schedule.efficiency = Nccl{*scenario.cluster, *scenario.nccl}.efficiency();
    return {within_limits(scenario, std::move(schedule), options)};
  }
  if (scenario.nccl) return nccl_choice(scenario, options);
  const auto& collective = std::get<Collective>(scenario.workload);
  return collective.algorithm == Algorithm::automatic
             ? fastest_ideal(scenario, collective.op, options)
             : ideal_choice(scenario, collective.algorithm, options);
}

}  // namespace collsim
