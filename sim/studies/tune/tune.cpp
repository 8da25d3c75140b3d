#include "sim/studies/tune/tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/workloads/training/layout_search.hpp"

namespace collsim {
namespace {

/// A step's seconds, by what they go to.
using TimeSpent = std::map<std::string, double>;

struct Outcome {
  Job job;
  Seconds step{};
  TimeSpent spent;
};

Outcome simulate(const Scenario& scenario, Job job, const RunOptions& options) {
  const Scenario alone{.cluster = scenario.cluster,
                       .nccl = scenario.nccl,
                       .workload = {{job}},
                       .seed = scenario.seed};
  const JobTimes times = run_scenario(alone, options).jobs.front().times;
  TimeSpent spent{{"waiting and the pipeline's bubble", times.idle.count()}};
  for (std::size_t label = 0; label < times.by_label.size(); ++label) {
    const auto& [computing, exposed, waiting] = times.by_label[label];
    spent["compute"] += computing.count();
    spent["waiting and the pipeline's bubble"] += waiting.count();
    spent[job.program->labels[label] + " communication"] += exposed.count();
  }
  return {std::move(job), times.time, std::move(spent)};
}

std::string loss_of(const Outcome& loser, TimeSpent winners) {
  const auto more = [&](const auto& entry) { return entry.second - winners[entry.first]; };
  const auto& worst = *std::ranges::max_element(loser.spent, {}, more);
  if (more(worst) < 1e-6) return "a tie";
  return fmt::format("{} more of {}", to_text(Seconds{more(worst)}), worst.first);
}

Job fastest_job(const Scenario& scenario, const Job& guess, const RunOptions& options) {
  constexpr std::size_t fewest = 3;
  constexpr double doubt = 0.96;
  const LayoutSearch& search = *guess.training->search;
  std::vector<Outcome> outcomes;
  double least_ratio = std::numeric_limits<double>::max();  // of simulated to estimated time
  Seconds record = Seconds::max();
  for (const auto& [training, estimate] : search.contenders) {
    // The rest lose even if their estimates are kinder to them than any so far.
    if (outcomes.size() >= fewest && estimate * std::min(least_ratio, 1.0) * doubt > record) break;
    outcomes.push_back(
        simulate(scenario, training_job(training, *scenario.cluster, search.gpus), options));
    least_ratio = std::min(least_ratio, outcomes.back().step / estimate);
    record = std::min(record, outcomes.back().step);
  }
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
  // A search is large even where a step is small. Layouts are only ranked, so each runs once.
  const bool needs_messages =
      options.exact || options.fidelity == Fidelity::messages || key_that_needs_messages(scenario);
  const RunOptions quick{.check = {CheckMode::off},
                         .fidelity = needs_messages ? Fidelity::messages : Fidelity::calls,
                         .measures_error = false,
                         .max_messages = options.max_messages,
                         .memory = options.memory,
                         .meter = options.meter.part(0)};
  for (Job& job : scenario.workload.jobs) {
    if (job.training && job.training->search) job = fastest_job(scenario, job, quick);
  }
  return scenario;
}

}  // namespace collsim
