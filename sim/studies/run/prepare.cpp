#include "sim/studies/run/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>
#include <set>

#include "sim/engine/meter.hpp"
#include "sim/engine/stragglers.hpp"
#include "sim/runtime/plans.hpp"
#include "sim/workloads/one_call.hpp"
#include "sim/workloads/training/facts.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

// What each costs to simulate, in messages on the fast path.
constexpr double messages_an_op = 20;
constexpr double messages_a_pause = 1000;

/// Of calls that run whole, only one of each plan is sure to be simulated.
double fewest_messages(const Plans& plans) {
  double messages = plans.fidelity() == Fidelity::messages ? plans.messages() : 0;
  for (PlanId id = 0; id < plans.initial().size(); ++id)
    messages = std::max(messages, plans.messages(id) * plans.workload().iterations);
  return messages;
}

/// Without jitter, `calls` may simulate ranks with one program and the same faults once.
double fewest_ops(const Cluster& cluster, const Plans& plans, const Stragglers& stragglers) {
  const Roster& roster = plans.roster();
  const auto has_jitter = [](const Cable& cable) { return !cable.spec.jitter.is_zero(); };
  if (plans.fidelity() == Fidelity::messages || std::ranges::any_of(cluster.cables, has_jitter))
    return roster.ops;
  std::set<std::pair<const RankProgram*, std::uint64_t>> seen;
  double ops = 0;
  for (const Roster::PlacedWorker& worker : roster.workers) {
    if (seen.emplace(worker.program, stragglers.signature(worker.gpu)).second)
      ops += worker.program->ops();
  }
  return ops;
}

/// Those during compute that must be looked at one by one.
double fewest_pauses(const Scenario& scenario, const Roster& roster, const Stragglers& stragglers) {
  if (!stragglers.any_pause()) return 0;
  std::map<const RankProgram*, Seconds> work;
  double pauses = 0;
  for (const Roster::PlacedWorker& worker : roster.workers) {
    const auto [known, is_new] = work.try_emplace(worker.program);
    if (is_new) {
      for (const Op& op : worker.program->streams.front()) known->second += op.work;
    }
    pauses += stragglers.irregular_pauses(worker.gpu, known->second * scenario.workload.iterations);
  }
  return pauses;
}

/// Throws InvalidConfig, before a trial starts, if it is sure to take more work than
/// `options.max_messages` messages do.
void check_work(const Scenario& scenario, const Plans& plans, const RunOptions& options) {
  const auto check = [&](const char* key, double count, std::string_view things,
                         double messages_each, std::string_view remedy) {
    if (count * messages_each <= options.max_messages) return;
    throw InvalidConfig{
        key,
        fmt::format("a trial has {:.0f} {}, and the limit is {:.0f}", count, things,
                    options.max_messages / messages_each),
        fmt::format("use {}, or pass --max-messages {:.0f}", remedy, count * messages_each)};
  };
  const Stragglers stragglers{scenario.faults.ranks, scenario.cluster->gpus(), {scenario.seed, 0}};
  check("collective", fewest_messages(plans), "messages", 1, "larger chunks or fewer iterations");
  check("iterations",
        fewest_ops(*scenario.cluster, plans, stragglers) * scenario.workload.iterations,
        "operations", messages_an_op, "fewer iterations or repeats");
  check("faults", fewest_pauses(scenario, plans.roster(), stragglers), "pauses", messages_a_pause,
        "a 'slowdown' in their place");
}

Plans::Options plan_options(const Scenario& scenario, Plans::Settle settle,
                            const RunOptions& options) {
  Fidelity fidelity = options.fidelity;
  const auto key = key_that_needs_messages(scenario);
  if (key && fidelity == Fidelity::calls) {
    throw InvalidConfig{*key, fmt::format("only the 'messages' model can time '{}'", *key),
                        "pass --fidelity messages"};
  }
  if (fidelity == Fidelity::automatic && (key || options.exact)) fidelity = Fidelity::messages;
  // A search is large even where a step is small, and its winner keeps the model that it won by.
  const auto is_searched = [](const Job& job) {
    return job.training && (job.training->search || !job.training->tried.empty());
  };
  if (fidelity == Fidelity::automatic && std::ranges::any_of(scenario.workload.jobs, is_searched))
    fidelity = Fidelity::calls;
  const bool may_bundle = options.check.mode != CheckMode::full && !options.check.keep_outputs &&
                          scenario.faults.flips.empty();
  return {std::move(settle), fidelity, may_bundle, options.meter, options.memory};
}

Plans::Settle always(Algorithm algorithm) {
  return [algorithm](auto&&... /*any*/) { return algorithm; };
}

std::vector<Algorithm> contenders(const Library& library, const Collective& collective) {
  if (collective.algorithm != Algorithm::automatic) return {};
  return library.untuned(collective);
}

/// One model times all who race.
Fidelity fidelity_of_race(const Scenario& scenario, const Library& library,
                          std::span<const Algorithm> algorithms, const RunOptions& options) {
  if (options.fidelity != Fidelity::automatic) return options.fidelity;
  const auto is_large = [&](Algorithm algorithm) {
    try {
      return Plans{scenario, library, plan_options(scenario, always(algorithm), options)}
                 .fidelity() == Fidelity::calls;
    } catch (const InvalidConfig&) {
      return false;  // it is out of the race
    }
  };
  return std::ranges::any_of(algorithms, is_large) ? Fidelity::calls : Fidelity::messages;
}

Prepared planned(const Scenario& scenario, const Library& library, const Plans::Settle& settle,
                 const RunOptions& options) {
  auto plans =
      std::make_shared<const Plans>(scenario, library, plan_options(scenario, settle, options));
  check_work(scenario, *plans, options);
  return {std::make_shared<const Simulation>(scenario, std::move(plans))};
}

Prepared race(const Scenario& scenario, const Library& library,
              std::span<const Algorithm> algorithms, RunOptions options) {
  options.fidelity = fidelity_of_race(scenario, library, algorithms, options);
  Prepared best;
  std::vector<Candidate> candidates;
  std::exception_ptr first_failure;
  const Meter meter = options.meter.part(scenario.trials > 1 ? 0 : 1.0 / algorithms.size());
  for (const Algorithm algorithm : algorithms) {
    try {
      Prepared one = planned(scenario, library, always(algorithm), options);
      const Duration record = best.first_trial ? best.first_trial->time : never;
      TrialOptions first = trial_options(options, 0, meter);
      first.deadline = record;
      one.first_trial = one.simulation->runner()(first);
      Candidate& candidate = candidates.emplace_back(Candidate{algorithm});
      if (!one.first_trial) continue;
      candidate.time = one.first_trial->time;
      if (one.first_trial->time < record) best = std::move(one);
    } catch (const InvalidConfig&) {
      if (!first_failure) first_failure = std::current_exception();
    } catch (const Unfinished&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (!best.simulation) std::rethrow_exception(first_failure);
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& one) { return one.time.value_or(Seconds::max()); });
  best.raced = std::move(candidates);
  return best;
}

/// Those of a workload that is one call.
std::vector<Algorithm> contenders(const Library& library, const Workload& workload) {
  const auto lone = lone_collective(workload);
  return lone ? contenders(library, *lone) : std::vector<Algorithm>{};
}

/// Races each collective on its own. All three must outlive the result.
Plans::Settle by_racing(const Scenario& scenario, const Library& library,
                        const RunOptions& options) {
  return [&](const Roster::Use& /*use*/, const Collective& collective) {
    const std::vector<Algorithm> algorithms = contenders(library, collective);
    if (algorithms.empty()) return collective.algorithm;
    RunOptions quiet = options;
    quiet.meter = options.meter.part(0);
    const Scenario alone{
        .cluster = scenario.cluster, .workload = workload_of(collective), .seed = scenario.seed};
    return race(alone, library, algorithms, quiet).simulation->plans()[0].shared->choice.algorithm;
  };
}

}  // namespace

Prepared prepare(const Scenario& scenario, const RunOptions& options) {
  const std::unique_ptr<Library> library = library_of(scenario);
  const std::vector<Algorithm> algorithms = contenders(*library, scenario.workload);
  if (!algorithms.empty()) return race(scenario, *library, algorithms, options);
  return planned(scenario, *library, by_racing(scenario, *library, options), options);
}

Fidelity fidelity_of(const Scenario& scenario, const RunOptions& options) {
  if (options.fidelity != Fidelity::automatic) return options.fidelity;
  const std::unique_ptr<Library> library = library_of(scenario);
  const std::vector<Algorithm> algorithms = contenders(*library, scenario.workload);
  if (!algorithms.empty()) return fidelity_of_race(scenario, *library, algorithms, options);
  try {
    return Plans{scenario, *library,
                 plan_options(scenario, by_racing(scenario, *library, options), options)}
        .fidelity();
  } catch (const InvalidConfig&) {
    return Fidelity::messages;  // its run will say why
  } catch (const Unfinished&) {
    return Fidelity::messages;
  }
}

std::shared_ptr<const Plans> replan(const Scenario& scenario, const Plans& model,
                                    const RunOptions& options) {
  const auto as_before = [&](const Roster::Use& use, const Collective& collective) {
    const Algorithm first =
        model[model.find(use.group, use.communication)].shared->choice.algorithm;
    const bool differ = std::ranges::any_of(model.initial(), [&](const Plan& plan) {
      return plan.use.job == use.job && plan.use.communication == use.communication &&
             plan.shared->choice.algorithm != first;
    });
    return differ ? collective.algorithm : first;
  };
  RunOptions same = options;
  same.fidelity = model.fidelity();
  return std::make_shared<const Plans>(scenario, *library_of(scenario),
                                       plan_options(scenario, as_before, same));
}

}  // namespace collsim
