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

bool may_bundle(const RunOptions& options) {
  return !options.exact && options.check.mode != CheckMode::full && !options.check.keep_outputs;
}

Prepared planned(const Scenario& scenario, const Library& library, const Plans::Settle& settle,
                 const RunOptions& options) {
  auto plans = std::make_shared<const Plans>(
      scenario, library,
      Plans::Options{settle, may_bundle(options), options.meter, options.memory});
  check_work(scenario, *plans, options);
  return {std::make_shared<const Simulation>(scenario, std::move(plans))};
}

Prepared race(const Scenario& scenario, const Library& library,
              std::span<const Algorithm> algorithms, const RunOptions& options) {
  Prepared best;
  std::vector<Candidate> candidates;
  std::exception_ptr first_failure;
  const Meter meter = options.meter.part(scenario.trials > 1 ? 0 : 1.0 / algorithms.size());
  for (const Algorithm algorithm : algorithms) {
    try {
      Prepared one =
          planned(scenario, library, [&](auto&&... /*any*/) { return algorithm; }, options);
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

}  // namespace

Prepared prepare(const Scenario& scenario, const RunOptions& options) {
  const std::unique_ptr<Library> library = library_of(scenario);
  const auto contenders = [&](const Collective& collective) {
    std::vector<Algorithm> all;
    if (collective.algorithm == Algorithm::automatic) all = library->untuned(collective);
    return all;
  };
  if (const auto lone = lone_collective(scenario.workload); lone && !contenders(*lone).empty()) {
    return race(scenario, *library, contenders(*lone), options);
  }
  const auto settle = [&](const Roster::Use& /*use*/, const Collective& collective) {
    if (contenders(collective).empty()) return collective.algorithm;
    RunOptions quiet = options;
    quiet.meter = options.meter.part(0);
    const Scenario alone{
        .cluster = scenario.cluster, .workload = workload_of(collective), .seed = scenario.seed};
    return race(alone, *library, contenders(collective), quiet)
        .simulation->plans()[0]
        .shared->choice.algorithm;
  };
  return planned(scenario, *library, settle, options);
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
  return std::make_shared<const Plans>(
      scenario, *library_of(scenario),
      Plans::Options{as_before, may_bundle(options), options.meter, options.memory});
}

}  // namespace collsim
