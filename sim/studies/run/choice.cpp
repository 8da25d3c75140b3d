#include "sim/studies/run/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "sim/engine/unfinished.hpp"
#include "sim/studies/run/work_limit.hpp"
#include "sim/workloads/one_call.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

Plans::Options plan_options(const Scenario& scenario, Plans::Settle settle,
                            const RunOptions& options) {
  Fidelity fidelity = options.fidelity;
  const auto key = key_that_needs_messages(scenario);
  if (key && fidelity == Fidelity::calls) {
    throw InvalidConfig{*key, fmt::format("only the 'messages' model can time '{}'", *key),
                        "pass --fidelity messages"};
  }
  if (fidelity == Fidelity::automatic && (key || options.exact)) fidelity = Fidelity::messages;
  const bool may_bundle = options.check.mode != CheckMode::full && !options.check.keep_outputs;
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
