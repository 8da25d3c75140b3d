#include "sim/studies/sweep/figures.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "sim/engine/meter.hpp"
#include "sim/studies/tune/tune.hpp"
#include "sim/workloads/training/layout_search.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// Without a loop in the network, hashing has no routes to choose from.
bool network_has_loop(const Cluster& cluster) {
  boost::disjoint_sets_with_storage<> joined{cluster.vertices.size()};
  for (const Cable& cable : cluster.cables) {
    if (cable.medium != Medium::network) continue;
    if (joined.find_set(cable.a) == joined.find_set(cable.b)) return true;
    joined.union_set(cable.a, cable.b);
  }
  return false;
}

TrialTimes trial_times(const RunResult& result) {
  const auto& all = result.trials;
  if (!all) return {1, result.time, result.time, result.time, result.time, result.time};
  return {all->count, all->mean, all->p50, all->p99, all->max, all->min};
}

std::optional<std::size_t> first_training_job(const Scenario& scenario) {
  const std::vector<Job>& jobs = scenario.workload.jobs;
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    if (jobs[at].training) return at;
  }
  return std::nullopt;
}

std::optional<TrainingFigures> training_figures(const Scenario& scenario, const RunResult& result) {
  const auto job = first_training_job(scenario);
  if (!job) return std::nullopt;
  const TrainingFacts& facts = *scenario.workload.jobs[*job].training;
  const Seconds step = result.jobs[*job].times.time / scenario.workload.iterations;
  return TrainingFigures{facts.tokens_per_s(step), facts.model_flops_per_gpu_per_s(step),
                         facts.memory.reserved(), facts.memory.usable()};
}

std::optional<CampaignFigures> campaign_figures(const Scenario& scenario, const RunResult& result) {
  if (!result.campaign) return std::nullopt;
  CampaignFigures figures{
      result.campaign->time, {}, scenario.campaign->tokens.value_or(0), result.campaign->work()};
  for (const Seconds time : result.campaign->percentiles)
    figures.percentiles_s.push_back(time.count());
  return figures;
}

/// A stream's compute is done one piece after another.
Seconds least_time_of(const Job& job) {
  if (job.training && job.training->search) {
    return std::ranges::min_element(job.training->search->contenders, {},
                                    &LayoutSearch::Contender::least_time)
        ->least_time;
  }
  Seconds most{};
  for (const RankProgram& program : job.program->programs) {
    for (const std::vector<Op>& stream : program.streams) {
      Seconds work{};
      for (const Op& op : stream) work += op.work;
      most = std::max(most, work);
    }
  }
  return most;
}

Figures condensed(const Scenario& scenario, const RunResult& result) {
  return {.times = trial_times(result),
          .library = std::string{library_name(scenario)},
          .fidelity = std::string{name_of(result.timed.fidelity)},
          .algorithm = std::string{result.algorithm ? name_of(*result.algorithm) : ""},
          .protocol = std::string{result.protocol ? name_of(*result.protocol) : ""},
          .algbw = result.algbw,
          .busbw = result.busbw,
          .training = training_figures(scenario, result),
          .campaign = campaign_figures(scenario, result),
          .range = result.range.value_or(ErrorRange{}),
          .doubts = doubts_about(scenario, result),
          .timing_error = result.timed.relative_error,
          .warnings = result.warnings};
}

Figures or_its_failure(const std::function<Figures()>& run) {
  try {
    return run();
  } catch (const InvalidConfig& invalid) {
    return Figures::failure(Figures::Status::refused, invalid.what(), invalid.hint);
  } catch (const Unfinished& stall) {
    return Figures::failure(Figures::Status::unfinished, stall.what());
  }
}

}  // namespace

bool Figures::beats(const Figures& other) const {
  const auto pace_at = [](const Figures& figures, Seconds time) {
    return time == figures.time() ? figures.pace() : figures.pace() * (time / figures.time());
  };
  return pace_at(*this, times.max) * (1 + tie_with(other)) < pace_at(other, other.times.min);
}

Figures Figures::slowed(double factor) const {
  Figures slow{.times = times, .training = training, .campaign = campaign, .fleet = fleet};
  for (const auto time :
       {&TrialTimes::mean, &TrialTimes::p50, &TrialTimes::p99, &TrialTimes::max, &TrialTimes::min})
    slow.times.*time *= factor;
  if (slow.training) slow.training->tokens_per_s /= factor;
  if (!slow.campaign) return slow;
  slow.campaign->time *= factor;
  for (double& seconds : slow.campaign->percentiles_s) seconds *= factor;
  return slow;
}

Figures best_case_of(const Scenario& scenario) {
  Seconds step{1e-12};
  // A fault may also speed a GPU up.
  if (scenario.faults.ranks.empty()) {
    for (const Job& job : scenario.workload.jobs) step = std::max(step, least_time_of(job));
  }
  const Seconds time = step * scenario.workload.iterations;
  Figures best{.times = {1, time, time, time, time, time}};
  if (const auto job = first_training_job(scenario)) {
    const TrainingFacts& facts = *scenario.workload.jobs[*job].training;
    const Seconds own = scenario.workload.jobs.size() == 1 ? step : Seconds{1e-12};
    best.training = {.tokens_per_s = facts.tokens_per_s(own),
                     .memory = facts.memory.reserved(),
                     .gpu_memory = facts.memory.usable()};
  }
  if (const auto& campaign = scenario.campaign) {
    // The job that is awaited may be quicker than its neighbours.
    const Seconds work =
        (campaign->awaited && scenario.workload.jobs.size() > 1 ? Seconds{1e-12} : time) *
        campaign->runs;
    best.campaign = {work, std::vector(101, work.count()), campaign->tokens.value_or(0), work};
  }
  return best;
}

Figures figures_of(
    const Scenario& asked, const RunOptions& options,
    const std::function<void(const Scenario&, const RunResult&, Figures&)>& describe) {
  return or_its_failure([&] {
    const Scenario scenario = tuned(asked, options);
    const RunResult result = run_scenario(scenario, options);
    if (result.check.status == CheckResult::Status::fail)
      return Figures::failure(Figures::Status::wrong_data,
                              "the data check failed: " + result.check.failure);
    Figures figures = condensed(scenario, result);
    describe(scenario, result, figures);
    return figures;
  });
}

Figures best_case_of(const Fleet& fleet) {
  Seconds time{};
  for (const SubmittedJob& job : fleet.jobs)
    time += fleet.kinds[job.kind].step_time ? Seconds{} : job.work / fleet.jobs.size();
  return {.times = {1, time, time, time, time, time}, .fleet = ServiceFigures{}};
}

Figures figures_of(const Fleet& fleet, const RunOptions& options,
                   const std::function<void(const FleetResult&, Figures&)>& describe) {
  return or_its_failure([&] {
    const FleetResult result = run_fleet(fleet, options);
    const Seconds time = result.all.mean_turnaround;
    Figures figures{
        .times = {1, time, time, time, time, time},
        .library = std::string{library_name(fleet.site)},
        .fleet = ServiceFigures{result.all.mean_wait, result.all.p90_wait, result.all.goodput}};
    describe(result, figures);
    return figures;
  });
}

bool is_random(const Scenario& scenario) {
  const Cluster& cluster = *scenario.cluster;
  return std::ranges::any_of(cluster.cables, [](auto& one) { return one.spec.jitter.varies(); }) ||
         scenario.faults.are_random() ||
         (cluster.routing == Routing::ecmp && network_has_loop(cluster));
}

bool has_training(const Scenario& scenario) { return first_training_job(scenario).has_value(); }

}  // namespace collsim
