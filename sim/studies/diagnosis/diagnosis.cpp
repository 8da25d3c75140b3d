#include "sim/studies/diagnosis/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/studies/choice.hpp"
#include "sim/studies/diagnosis/search.hpp"
#include "sim/studies/parallel.hpp"

namespace collsim {
namespace {

constexpr int healthy_trials = 10;

/// What healthy runs look like, and how far one strays from their mean.
struct Norm {
  Profile mean;
  double longer = 0;   // a rank that takes this much longer is not healthy
  double shorter = 0;  // nor is one that takes this much less than the others
  double noise = 0;    // the misfit of one healthy run to another
};

double beyond_chance(const std::vector<double>& values) {
  return std::max(mean_of(values) + 5 * deviation_of(values), 1.5 * std::ranges::max(values));
}

Norm norm_of(const Replica& replica, double tolerance) {
  std::vector<Profile> trials(healthy_trials);
  for_each_in_parallel(healthy_trials, replica.options().threads, [&] {
    return [&](std::int64_t number) { trials[number] = replica.simulate({}, number); };
  });
  Norm norm{trials.front()};
  for (std::size_t rank = 0; rank < norm.mean.by_rank.size(); ++rank) {
    std::vector<double> own;
    own.reserve(trials.size());
    for (const Profile& trial : trials) own.push_back(trial.by_rank[rank].value_or(0));
    if (norm.mean.by_rank[rank]) norm.mean.by_rank[rank] = mean_of(own);
  }
  std::vector<double> longer;
  std::vector<double> shorter;
  std::vector<double> scatter;
  for (const Profile& trial : trials) {
    const Profile strayed = trial - norm.mean;
    longer.push_back(strayed.highest());
    shorter.push_back(strayed.median() - strayed.lowest());
    scatter.push_back(strayed.scatter());
  }
  constexpr double rounding = 1e-6;
  const double least = std::max(tolerance, rounding) * norm.mean.highest();
  norm.longer = std::max(least, beyond_chance(longer));
  norm.shorter = std::max(least, beyond_chance(shorter));
  norm.noise =
      std::max(std::numbers::sqrt2 * mean_of(scatter), rounding * replica.observed().highest());
  return norm;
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
std::optional<Account> late_ranks(const Replica& replica, const Norm& norm) {
  constexpr int corrections = 2;
  const auto& gpus = std::get<Collective>(replica.scenario().workload).ranks;
  const Profile excess = replica.observed() - norm.mean;
  const double median = excess.median();
  std::vector<double> distances = excess.seen();
  for (double& distance : distances) distance = std::abs(distance - median);
  const bool has_crowd = distances.size() > 2;
  const double least = std::max(norm.shorter, has_crowd ? 6 * median_of(distances) : 0);

  std::vector<Rank> late;
  std::vector<Hunch> hunches;
  for (Rank rank = 0; rank < gpus.size(); ++rank) {
    const double short_by = median - excess.by_rank[rank].value_or(median);
    if (short_by <= least) continue;
    late.push_back(rank);
    hunches.push_back({Hunch::Kind::late_rank, gpus[rank], short_by});
  }
  if (late.empty()) return std::nullopt;
  Account best = replica.account_of(hunches);
  for (int step = 0; step < corrections && best.misfit > norm.noise; ++step) {
    const double level = best.residual.median();
    for (std::size_t at = 0; at < late.size(); ++at) {
      const double error = level - best.residual.by_rank[late[at]].value_or(level);
      hunches[at].severity = std::max(least / 2, hunches[at].severity + error);
    }
    Account corrected = replica.account_of(hunches);
    if (corrected.misfit >= best.misfit) break;
    best = std::move(corrected);
  }
  return best;
}

/// The fewest faults that fit: one of any kind, or late ranks and at most one more.
Lineup best_lineup(const Replica& replica, const Norm& norm, const Account& healthy,
                   std::span<const Family> families) {
  const auto is_short = [&](const Account& account) {
    return replica.observed().highest() - account.time > norm.longer / 2;
  };
  const auto fits = [&](const Account& account) { return account.misfit <= 2 * norm.noise; };
  const auto late = late_ranks(replica, norm);
  // A lone late rank that takes nearly the whole pattern with it needs no search.
  if (late && late->hunches.size() == 1 &&
      (fits(*late) || late->misfit < healthy.residual.scatter() / 10))
    return {{*late}};

  Lineup single;
  if (is_short(healthy)) single = search_for_fault(replica, healthy, families, norm.noise);
  if (!late || (!single.accounts.empty() && fits(single.accounts.front()))) return single;
  Lineup several{{*late}};
  if (is_short(*late) && !fits(*late)) {
    Lineup more = search_for_fault(replica, *late, families, norm.noise);
    if (!more.accounts.empty() && more.accounts.front().misfit < late->misfit / 2)
      several = std::move(more);
  }
  const Account& first = several.accounts.front();
  const double handicap = first.hunches.size() > 1 ? 2 : 1;
  const bool wins =
      single.accounts.empty() || handicap * first.misfit < single.accounts.front().misfit;
  return wins ? several : single;
}

/// The last fault of each account is the one that they differ in.
std::vector<Suspect> suspects_in(const Replica& replica, const Lineup& lineup,
                                 const Account& healthy) {
  constexpr std::size_t most_reruns = 16;
  const auto iterations = static_cast<double>(iterations_of(replica.scenario().workload));
  const Account& chosen = lineup.accounts.front();
  std::vector<std::vector<Suspect>> groups;
  for (std::size_t at = 0; at < chosen.hunches.size(); ++at) {
    auto others = chosen.hunches;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(at));
    // Of very many late ranks, only the latest can save anything.
    const bool is_masked =
        others.size() > most_reruns && at + 1 < chosen.hunches.size() &&
        std::ranges::any_of(others, [&](const Hunch& other) {
          return other.adds_time() && other.severity > chosen.hunches[at].severity;
        });
    double without = is_masked ? chosen.time : healthy.time;
    if (!is_masked && !others.empty()) without = replica.simulate(others).highest();
    groups.push_back(
        {{chosen.hunches[at], Seconds{std::max(0.0, chosen.time - without) * iterations}}});
  }

  auto& last = groups.back();
  const Seconds cost = last.front().cost;
  const auto list = [&](const Hunch& hunch) {
    const auto is_same = [&](const Suspect& other) {
      return other.hunch.kind == hunch.kind && other.hunch.part == hunch.part;
    };
    if (std::ranges::none_of(last, is_same)) last.push_back({hunch, cost});
  };
  for (const Account& account : lineup.accounts) list(account.hunches.back());
  for (const Account& account : lineup.accounts) {
    const Hunch& hunch = account.hunches.back();
    if (!hunch.is_link()) continue;
    for (const LinkId link : equals_of(*replica.scenario().cluster, hunch.part)) {
      list({hunch.kind, link, hunch.severity});
    }
  }

  std::ranges::stable_sort(groups, std::greater{}, [](const auto& group) {
    return std::pair{group.front().cost, group.front().hunch.severity};
  });
  std::vector<Suspect> suspects;
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (const Suspect& suspect : groups[group])
      suspects.push_back({suspect.hunch, suspect.cost, group});
  }
  return suspects;
}

}  // namespace

Diagnosis diagnose(const Scenario& scenario, const Observation& observation, double tolerance,
                   const RunOptions& options) {
  using enum Diagnosis::Verdict;
  RunOptions quiet = options;
  quiet.meter = options.meter.part(0);  // how many runs it takes is not known beforehand
  const Choice choice = choose_schedule(scenario, quiet);
  Scenario settled = scenario;
  auto& collective = std::get<Collective>(settled.workload);
  if (!scenario.nccl) collective.algorithm = choice.algorithm.value_or(collective.algorithm);
  collective.iterations = iterations_to_simulate(observation, collective);

  const Replica replica{settled, observation, quiet};
  const Norm norm = norm_of(replica, tolerance);
  const Account sound = replica.account_of({});
  const Profile excess = replica.observed() - norm.mean;
  Diagnosis diagnosis{.collective = collective};
  Account chosen = sound;
  if (excess.highest() > norm.longer || excess.median() - excess.lowest() > norm.shorter) {
    const Lineup lineup =
        best_lineup(replica, norm, sound, families_of(settled, choice.simulation->schedule()));
    diagnosis.verdict = unexplained;
    // A fault must bring the run nearer, and not by a pattern over ranks that was not seen.
    const double pattern = 2 * std::max(sound.residual.scatter(), 2 * norm.noise);
    if (!lineup.accounts.empty() &&
        lineup.accounts.front().misfit < std::min(sound.misfit, pattern)) {
      chosen = lineup.accounts.front();
      const double close = std::max(3 * norm.noise, sound.residual.scatter() / 4);
      diagnosis.verdict = chosen.misfit <= close ? explained : partly_explained;
      diagnosis.suspects = suspects_in(replica, lineup, sound);
      diagnosis.is_open = lineup.is_open;
      diagnosis.faults = chosen.hunches;
    }
  }
  if (diagnosis.suspects.empty() && excess.highest() < -norm.longer) diagnosis.verdict = faster;

  const auto in_all = [&](double each) { return Seconds{each * collective.iterations}; };
  diagnosis.ranks_seen = std::ssize(excess.seen());
  diagnosis.iterations_seen = std::ranges::max(observation, {}, &Timing::iteration).iteration + 1;
  diagnosis.simulations = replica.runs();
  diagnosis.observed = in_all(replica.observed().highest());
  diagnosis.healthy = in_all(norm.mean.highest());
  diagnosis.reproduced = in_all(chosen.time);
  diagnosis.rank_error =
      in_all(std::hypot(chosen.residual.scatter(), mean_of(chosen.residual.seen())));
  return diagnosis;
}

}  // namespace collsim
