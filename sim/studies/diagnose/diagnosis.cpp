#include "sim/studies/diagnose/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/studies/common/parallel.hpp"
#include "sim/studies/diagnose/search.hpp"
#include "sim/studies/run/prepare.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

constexpr int healthy_trials = 10;

/// What healthy runs look like, and how far one strays from their mean.
struct Baseline {
  Profile mean;
  double longer = 0;   // a rank that takes this much longer is not healthy
  double shorter = 0;  // nor is one that takes this much less than the others
  double noise = 0;    // the misfit of one healthy run to another
};

double beyond_chance(const std::vector<double>& values) {
  return std::max(mean_of(values) + 5 * deviation_of(values), 1.5 * std::ranges::max(values));
}

Baseline baseline_of(const ForwardModel& model, double tolerance) {
  std::vector<Profile> trials(healthy_trials);
  for_each_in_parallel(healthy_trials, model.options().threads, [&] {
    return [&](std::int64_t number) { trials[number] = model.simulate({}, number); };
  });
  Baseline baseline{trials.front()};
  for (std::size_t rank = 0; rank < baseline.mean.by_rank.size(); ++rank) {
    std::vector<double> own;
    own.reserve(trials.size());
    for (const Profile& trial : trials) own.push_back(trial.by_rank[rank].value_or(0));
    if (baseline.mean.by_rank[rank]) baseline.mean.by_rank[rank] = mean_of(own);
  }
  std::vector<double> longer;
  std::vector<double> shorter;
  std::vector<double> scatter;
  for (const Profile& trial : trials) {
    const Profile strayed = trial - baseline.mean;
    longer.push_back(strayed.highest());
    shorter.push_back(strayed.median() - strayed.lowest());
    scatter.push_back(strayed.scatter());
  }
  constexpr double rounding = 1e-6;
  const double least = std::max(tolerance, rounding) * baseline.mean.highest();
  baseline.longer = std::max(least, beyond_chance(longer));
  baseline.shorter = std::max(least, beyond_chance(shorter));
  baseline.noise =
      std::max(std::numbers::sqrt2 * mean_of(scatter), rounding * model.observed().highest());
  return baseline;
}

/// Iterations that follow one another at once start as unevenly as the last one ended, so they are
/// simulated in a row. With other work between them, each is like a first.
std::int64_t iterations_to_simulate(const Observation& observation, const Collective& collective) {
  std::vector<double> pauses;
  std::vector<double> durations;
  for (const Timing& timing : observation) {
    durations.push_back(timing.duration.count());
    if (timing.pause) pauses.push_back(timing.pause->count());
  }
  const bool in_a_row =
      pauses.empty() ? collective.iterations > 1 : median_of(pauses) < median_of(durations) / 10;
  return in_a_row ? std::ranges::max(observation, {}, &Timing::iteration).iteration + 1 : 1;
}

/// The others wait for a late rank, so its own time is short by its delay.
std::optional<FaultFit> late_ranks(const ForwardModel& model, const Baseline& baseline) {
  constexpr int corrections = 2;
  const std::vector<VertexId> gpus = model.scenario().workload.gpus();
  const Profile excess = model.observed() - baseline.mean;
  const double median = excess.median();
  std::vector<double> distances = excess.seen();
  for (double& distance : distances) distance = std::abs(distance - median);
  const bool has_crowd = distances.size() > 2;
  const double least = std::max(baseline.shorter, has_crowd ? 6 * median_of(distances) : 0);

  std::vector<Rank> late;
  std::vector<FaultHypothesis> hypotheses;
  for (Rank rank = 0; rank < gpus.size(); ++rank) {
    const double short_by = median - excess.by_rank[rank].value_or(median);
    if (short_by <= least) continue;
    late.push_back(rank);
    hypotheses.push_back({FaultHypothesis::Kind::late_rank, gpus[rank], short_by});
  }
  if (late.empty()) return std::nullopt;
  FaultFit best = model.fit_of(hypotheses);
  for (int step = 0; step < corrections && best.misfit > baseline.noise; ++step) {
    const double level = best.residual.median();
    for (std::size_t at = 0; at < late.size(); ++at) {
      const double error = level - best.residual.by_rank[late[at]].value_or(level);
      hypotheses[at].severity = std::max(least / 2, hypotheses[at].severity + error);
    }
    FaultFit corrected = model.fit_of(hypotheses);
    if (corrected.misfit >= best.misfit) break;
    best = std::move(corrected);
  }
  return best;
}

/// The fewest faults that fit: one of any kind, or late ranks and at most one more.
RankedFits best_ranking(const ForwardModel& model, const Baseline& baseline,
                        const FaultFit& healthy, std::span<const Family> families) {
  const auto is_short = [&](const FaultFit& fitted) {
    return model.observed().highest() - fitted.time > baseline.longer / 2;
  };
  const auto fits = [&](const FaultFit& fitted) { return fitted.misfit <= 2 * baseline.noise; };
  const auto late = late_ranks(model, baseline);
  // A lone late rank that takes nearly the whole pattern with it needs no search.
  if (late && late->hypotheses.size() == 1 &&
      (fits(*late) || late->misfit < healthy.residual.scatter() / 10))
    return {{*late}};

  RankedFits single;
  if (is_short(healthy)) single = search_for_fault(model, healthy, families, baseline.noise);
  if (!late || (!single.best_first.empty() && fits(single.best_first.front()))) return single;
  RankedFits several{{*late}};
  if (is_short(*late) && !fits(*late)) {
    RankedFits more = search_for_fault(model, *late, families, baseline.noise);
    if (!more.best_first.empty() && more.best_first.front().misfit < late->misfit / 2)
      several = std::move(more);
  }
  const FaultFit& first = several.best_first.front();
  const double handicap = first.hypotheses.size() > 1 ? 2 : 1;
  const bool wins =
      single.best_first.empty() || handicap * first.misfit < single.best_first.front().misfit;
  return wins ? several : single;
}

/// The last fault of each fit is the one that they differ in.
std::vector<Suspect> suspects_in(const ForwardModel& model, const RankedFits& ranking,
                                 const FaultFit& healthy) {
  constexpr std::size_t most_reruns = 16;
  const auto iterations = static_cast<double>(model.scenario().workload.iterations);
  const FaultFit& chosen = ranking.best_first.front();
  std::vector<std::vector<Suspect>> groups;
  for (std::size_t at = 0; at < chosen.hypotheses.size(); ++at) {
    auto others = chosen.hypotheses;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(at));
    // Of very many late ranks, only the latest can save anything.
    const bool is_masked =
        others.size() > most_reruns && at + 1 < chosen.hypotheses.size() &&
        std::ranges::any_of(others, [&](const FaultHypothesis& other) {
          return other.adds_time() && other.severity > chosen.hypotheses[at].severity;
        });
    double without = is_masked ? chosen.time : healthy.time;
    if (!is_masked && !others.empty()) without = model.simulate(others).highest();
    groups.push_back(
        {{chosen.hypotheses[at], Seconds{std::max(0.0, chosen.time - without) * iterations}}});
  }

  auto& last = groups.back();
  const Seconds cost = last.front().cost;
  const auto list = [&](const FaultHypothesis& hypothesis) {
    const auto is_same = [&](const Suspect& other) {
      return other.hypothesis.kind == hypothesis.kind && other.hypothesis.part == hypothesis.part;
    };
    if (std::ranges::none_of(last, is_same)) last.push_back({hypothesis, cost});
  };
  for (const FaultFit& fitted : ranking.best_first) list(fitted.hypotheses.back());
  for (const FaultFit& fitted : ranking.best_first) {
    const FaultHypothesis& hypothesis = fitted.hypotheses.back();
    if (!hypothesis.is_link()) continue;
    for (const LinkId link : equals_of(*model.scenario().cluster, hypothesis.part)) {
      list({hypothesis.kind, link, hypothesis.severity});
    }
  }

  std::ranges::stable_sort(groups, std::greater{}, [](const auto& group) {
    return std::pair{group.front().cost, group.front().hypothesis.severity};
  });
  std::vector<Suspect> suspects;
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (const Suspect& suspect : groups[group])
      suspects.push_back({suspect.hypothesis, suspect.cost, group});
  }
  return suspects;
}

}  // namespace

Diagnosis diagnose(const Scenario& scenario, const Observation& observation, double tolerance,
                   const RunOptions& options) {
  using enum Diagnosis::Verdict;
  RunOptions quiet = options;
  quiet.meter = options.meter.part(0);  // how many runs it takes is not known beforehand
  const auto simulation = prepare(scenario, quiet).simulation;
  const Plan& plan = simulation->plans()[0];
  Collective collective = lone_collective(scenario.workload).value();
  if (!scenario.nccl) collective.algorithm = plan.shared->choice.algorithm;
  collective.iterations = iterations_to_simulate(observation, collective);
  Scenario settled = scenario;
  settled.workload = workload_of(collective);

  const ForwardModel model{settled, observation, quiet};
  const Baseline baseline = baseline_of(model, tolerance);
  const FaultFit sound = model.fit_of({});
  const Profile excess = model.observed() - baseline.mean;
  Diagnosis diagnosis{.collective = collective};
  FaultFit chosen = sound;
  if (excess.highest() > baseline.longer || excess.median() - excess.lowest() > baseline.shorter) {
    const RankedFits ranking =
        best_ranking(model, baseline, sound, families_of(settled, plan.schedule()));
    diagnosis.verdict = unexplained;
    // A fault must bring the run nearer, and not by a pattern over ranks that was not seen.
    const double pattern = 2 * std::max(sound.residual.scatter(), 2 * baseline.noise);
    if (!ranking.best_first.empty() &&
        ranking.best_first.front().misfit < std::min(sound.misfit, pattern)) {
      chosen = ranking.best_first.front();
      const double close = std::max(3 * baseline.noise, sound.residual.scatter() / 4);
      diagnosis.verdict = chosen.misfit <= close ? explained : partly_explained;
      diagnosis.suspects = suspects_in(model, ranking, sound);
      diagnosis.is_open = ranking.is_open;
      diagnosis.faults = chosen.hypotheses;
    }
  }
  if (diagnosis.suspects.empty() && excess.highest() < -baseline.longer) diagnosis.verdict = faster;

  const auto in_all = [&](double each) { return Seconds{each * collective.iterations}; };
  diagnosis.ranks_seen = std::ssize(excess.seen());
  diagnosis.iterations_seen = std::ranges::max(observation, {}, &Timing::iteration).iteration + 1;
  diagnosis.simulations = model.runs();
  diagnosis.observed = in_all(model.observed().highest());
  diagnosis.healthy = in_all(baseline.mean.highest());
  diagnosis.reproduced = in_all(chosen.time);
  diagnosis.rank_error =
      in_all(std::hypot(chosen.residual.scatter(), mean_of(chosen.residual.seen())));
  return diagnosis;
}

}  // namespace collsim
