#include "sim/studies/tune/tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "sim/studies/run/prepare.hpp"
#include "sim/workloads/training/layout_search.hpp"

namespace collsim {
namespace {

/// A step's seconds, by what they go to.
using TimeSpent = std::map<std::string, double>;

struct Outcome {
  Job job;
  Seconds step{};
  TimeSpent spent;
  double effort = 0;  // of its simulation, in operations
  double over_estimate = 1;
};

/// About two seconds' worth.
constexpr double most_effort = 20e6;

double operations_of(const Job& job) {
  double operations = 0;
  for (const Worker& worker : job.program->workers)
    operations += job.program->programs[worker.program].ops();
  return operations;
}

Outcome simulate(const Scenario& scenario, Job job, const RunOptions& options) {
  const Scenario alone{.cluster = scenario.cluster,
                       .nccl = scenario.nccl,
                       .workload = {{job}},
                       .seed = scenario.seed};
  const RunResult result = run_scenario(alone, options);
  const JobTimes& times = result.jobs.front().times;
  TimeSpent spent{{"waiting and the pipeline's bubble", times.idle.count()}};
  for (std::size_t label = 0; label < times.by_label.size(); ++label) {
    const auto& [computing, exposed, waiting] = times.by_label[label];
    spent["compute"] += computing.count();
    spent["waiting and the pipeline's bubble"] += waiting.count();
    spent[job.program->labels[label] + " communication"] += exposed.count();
  }
  // A GPU that is folded into another is still placed and routed.
  constexpr double operations_a_placing = 1000;
  const double effort = operations_of(job) * result.timed.simulated_ranks / job.gpus.size() +
                        operations_a_placing * job.gpus.size();
  return {std::move(job), times.time, std::move(spent), effort};
}

std::string loss_of(const Outcome& loser, TimeSpent winners) {
  const auto more = [&](const auto& entry) { return entry.second - winners[entry.first]; };
  const auto& worst = *std::ranges::max_element(loser.spent, {}, more);
  if (more(worst) < 1e-6) return "a tie";
  return fmt::format("{} more of {}", to_text(Seconds{more(worst)}), worst.first);
}

int choices_apart(const TrainingLayout& one, const TrainingLayout& other) {
  const auto choices = one.choices();
  return std::inner_product(choices.begin(), choices.end(), other.choices().begin(), 0, std::plus{},
                            std::not_equal_to{});
}

/// The best that a contender may turn out to take. Near a layout that was simulated, the estimate
/// errs as it did there. Far from all, it gets the benefit of the doubt, which keeps them diverse.
Seconds hope_for(const LayoutSearch::Contender& contender, std::span<const Outcome> outcomes) {
  constexpr double doubt = 0.9;
  constexpr double likeness = 0.8;  // of the errors of two layouts that differ in one choice
  const auto apart = [&](const Outcome& one) {
    return choices_apart(one.job.training->layout, contender.training);
  };
  const Outcome& nearest = *std::ranges::min_element(outcomes, {}, apart);
  const double kindest =
      std::ranges::min_element(outcomes, {}, &Outcome::over_estimate)->over_estimate;
  return contender.estimate * std::lerp(std::min(kindest, 1.0) * doubt, nearest.over_estimate,
                                        std::pow(likeness, apart(nearest)));
}

/// Simulates the most hopeful contender, until none may win or the effort is spent.
std::vector<Outcome> race(const Scenario& scenario, const LayoutSearch& search,
                          const RunOptions& options) {
  constexpr std::size_t fewest = 4;
  constexpr std::size_t most = 40;
  std::vector<const LayoutSearch::Contender*> left;
  left.reserve(search.contenders.size());
  for (const auto& contender : search.contenders) left.push_back(&contender);
  std::vector<Outcome> outcomes;
  const auto hope = [&](const auto* contender) { return hope_for(*contender, outcomes); };
  Seconds record = Seconds::max();
  double effort = 0;
  for (auto next = left.begin(); next != left.end();
       next = std::ranges::min_element(left, {}, hope)) {
    if (outcomes.size() == most || effort > most_effort ||
        (outcomes.size() >= fewest && hope(*next) > record))
      break;
    Outcome& outcome = outcomes.emplace_back(simulate(
        scenario, training_job((*next)->training, *scenario.cluster, search.gpus), options));
    outcome.over_estimate = outcome.step / (*next)->estimate;
    record = std::min(record, outcome.step);
    effort += outcome.effort;
    left.erase(next);
  }
  return outcomes;
}

/// Under ECMP no two ranks fold into one. A job too large for a few such runs races with its
/// traffic spread.
Job fastest_job(Scenario scenario, const Job& guess, const RunOptions& options) {
  if (scenario.cluster->routing == Routing::ecmp && 4 * operations_of(guess) > most_effort) {
    auto adaptive = std::make_shared<Cluster>(*scenario.cluster);
    adaptive->routing = Routing::adaptive;
    scenario.cluster = std::move(adaptive);
  }
  std::vector<Outcome> outcomes = race(scenario, *guess.training->search, options);
  std::ranges::stable_sort(outcomes, {}, &Outcome::step);
  Job job = outcomes.front().job;
  auto facts = std::make_shared<TrainingFacts>(*job.training);
  for (const Outcome& one : outcomes) {
    facts->tried.push_back({one.job.training->layout, one.step,
                            facts->tried.empty() ? "" : loss_of(one, outcomes.front().spent)});
  }
  job.name = guess.name;
  job.training = std::move(facts);
  return job;
}

}  // namespace

Scenario tuned(Scenario scenario, const RunOptions& options) {
  const auto is_open = [](const Job& job) { return job.training && job.training->search; };
  if (std::ranges::none_of(scenario.workload.jobs, is_open)) return scenario;
  // Layouts are only ranked, so each runs once.
  const RunOptions quick{.check = {CheckMode::off},
                         .fidelity = fidelity_of(scenario, options),
                         .measures_error = false,
                         .max_messages = options.max_messages,
                         .memory = options.memory,
                         .meter = options.meter.part(0)};
  for (Job& job : scenario.workload.jobs) {
    if (is_open(job)) job = fastest_job(scenario, job, quick);
  }
  return scenario;
}

FleetResult run_fleet(Fleet fleet, RunOptions options) {
  // Only ratios of steps count, and there are many to time.
  if (options.fidelity == Fidelity::automatic && !options.exact) options.fidelity = Fidelity::calls;
  for (JobKind& kind : fleet.kinds) {
    if (!kind.workload) continue;
    Scenario alone = fleet.site;
    alone.workload.jobs = {*kind.workload};
    kind.workload = tuned(std::move(alone), options).workload.jobs.front();
  }
  return simulate_fleet(fleet, jobs_timer(options), options.meter);
}

}  // namespace collsim
