#include "sim/studies/diagnose/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "sim/engine/network.hpp"
#include "sim/studies/common/parallel.hpp"
#include "sim/studies/diagnose/sites.hpp"
#include "sim/studies/replay/job_graph.hpp"
#include "sim/studies/replay/recording.hpp"
#include "sim/studies/run/prepare.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

using enum FaultHypothesis::Kind;

constexpr std::size_t most_cables_tried = 64;
constexpr std::size_t cables_a_batch = 8;

/// Seconds a step that each rank spends in each kind of operation, without its waiting.
struct Footprint {
  using Cell = std::pair<std::int64_t, std::string>;
  static constexpr const char* lateness = "";

  std::map<Cell, double> cells;
  std::map<std::int32_t, std::set<Cell>> by_group;
  std::set<std::string> computing;
  std::set<std::int64_t> ranks;
  std::map<Cell, std::set<std::int64_t>> untraced;  // that a rank waits for in its tensor group
  double step = 0;
  std::int64_t steps = 0;

  explicit Footprint(RecordedJob recorded) {
    const JobGraph graph{std::move(recorded)};
    const RecordedJob& job = graph.job();
    step = graph.observed().mean_step().count();
    steps = std::ssize(graph.steps());
    ranks = graph.grid().traced;
    for (std::uint32_t number = 0; number < job.ops.size(); ++number) {
      const RecordedOp& op = job.ops[number];
      const Cell cell{job.workers[op.worker].rank, job.kinds[op.kind].name};
      cells[cell] += graph.recorded().own[number] / steps;
      if (number == 0 || op.worker != job.ops[number - 1].worker ||
          op.step != job.ops[number - 1].step)
        cells[{cell.first, lateness}] += graph.recorded().gap[number] / steps;
      if (job.computes(number)) computing.insert(cell.second);
      if (graph.is_partial(number) && job.kinds[op.kind].scope == OpKind::Scope::tensor &&
          !untraced.contains(cell))
        untraced[cell] = absent_from(job, graph.grid(), op);
      if (op.group >= 0) by_group[op.group].insert(cell);
    }
  }
};

struct JobFit {
  FaultHypothesis hypothesis;
  double step = 0;
  double total = 0;   // over all cells
  double misfit = 0;  // their root mean square
};

class JobDiagnoser {
 public:
  JobDiagnoser(const Scenario& scenario, RecordedJob recorded, const RunOptions& options)
      : scenario_{scenario},
        options_{options},
        observed_{std::move(recorded)},
        healthy_run_{prepare(scenario, options).simulation},
        healthy_{footprint_of(*healthy_run_)} {
    for (const auto& [cell, seconds] : observed_.cells) {
      if (healthy_.cells.contains(cell)) excess_[cell] = seconds - healthy_.cells.at(cell);
    }
    if (2 * excess_.size() <= observed_.cells.size()) {
      throw InvalidConfig{
          "", "most of the table's ranks or operations are not in the scenario's job",
          "describe the job that was recorded, or use collsim replay, which needs no scenario"};
    }
  }

  Diagnosis diagnose(double tolerance) && {
    using enum Diagnosis::Verdict;
    const JobFit sound = compared({}, healthy_);
    JobFit chosen = sound;
    Diagnosis diagnosis{.verdict =
                            observed_.step < healthy_.step * (1 - tolerance) ? faster : healthy};
    if (observed_.step > healthy_.step * (1 + std::max(tolerance, 1e-6))) {
      std::vector<JobFit> fits = try_cables(sound, diagnosis.is_open);
      for (const FaultHypothesis& rank : rank_hypotheses()) fits.push_back(fit_of(rank));
      try_the_untraced(fits, sound);
      std::ranges::stable_sort(fits, {}, &JobFit::misfit);
      diagnosis.verdict = unexplained;
      if (!fits.empty() && fits.front().misfit < 0.9 * sound.misfit) {
        chosen = fits.front();
        diagnosis.verdict = chosen.misfit < sound.misfit / 4 ? explained : partly_explained;
        diagnosis.faults = {chosen.hypothesis};
        diagnosis.suspects = those_alike(fits, sound);
      }
      diagnosis.is_open = diagnosis.is_open && chosen.hypothesis.is_link() &&
                          (diagnosis.suspects.size() > 1 || chosen.misfit > sound.misfit / 1000);
    }
    diagnosis.collective.ranks = scenario_.workload.gpus();
    diagnosis.ranks_seen = std::ssize(healthy_.ranks);
    diagnosis.iterations_seen = observed_.steps;
    diagnosis.simulations = runs_;
    diagnosis.observed = Seconds{observed_.step};
    diagnosis.healthy = Seconds{healthy_.step};
    diagnosis.reproduced = Seconds{chosen.step};
    diagnosis.rank_error = Seconds{chosen.misfit};
    return diagnosis;
  }

 private:
  Footprint footprint_of(const Simulation& simulation) {
    ++runs_;
    OpLog log;
    TrialOptions trial = trial_options(options_, 0, options_.meter);
    trial.log = &log;
    simulation.runner()(trial);
    // Ranks that were not traced show only in the others' waits, here too.
    return Footprint{recording_of(simulation, log, observed_.ranks)};
  }

  [[nodiscard]] JobFit compared(FaultHypothesis hypothesis, const Footprint& simulated) const {
    JobFit fit{hypothesis, simulated.step};
    for (const auto& [cell, excess] : excess_) {
      fit.total += simulated.cells.at(cell) - healthy_.cells.at(cell);
      fit.misfit += std::pow(simulated.cells.at(cell) - observed_.cells.at(cell), 2);
    }
    fit.misfit = std::sqrt(fit.misfit / excess_.size());
    return fit;
  }

  JobFit fit_of(FaultHypothesis hypothesis) {
    const Scenario faulty = with_faults(scenario_, {&hypothesis, 1});
    return compared(hypothesis, footprint_of(Simulation{faulty, healthy_run_->shared_plans()}));
  }

  /// By secants, until it adds as much to the cells as was seen.
  JobFit with_severity_fitted(FaultHypothesis hypothesis) {
    constexpr int most_tries = 7;
    double wanted = 0;
    for (const auto& [cell, excess] : excess_) wanted += excess;
    JobFit last{};
    JobFit fit = fit_of(hypothesis);
    for (int tries = 0; tries < most_tries && std::abs(fit.total - wanted) > 1e-3 * wanted;
         ++tries) {
      const double severity = fit.hypothesis.severity;
      const double slope = (fit.total - last.total) / (severity - last.hypothesis.severity);
      hypothesis.severity =
          std::clamp(slope > 0 ? severity + (wanted - fit.total) / slope : 8 * severity,
                     severity / 8, 8 * severity);
      last = std::exchange(fit, fit_of(hypothesis));
    }
    return fit;
  }

  /// A slow or a late rank shows in its own cells.
  [[nodiscard]] std::vector<FaultHypothesis> rank_hypotheses() const {
    std::map<std::int64_t, std::pair<double, double>> compute;  // the excess, and the healthy time
    FaultHypothesis late{late_rank};
    for (const auto& [cell, excess] : excess_) {
      if (cell.second == Footprint::lateness && excess > late.severity)
        late = {late_rank, VertexId(cell.first), excess};
      if (!healthy_.computing.contains(cell.second)) continue;
      compute[cell.first].first += excess;
      compute[cell.first].second += healthy_.cells.at(cell);
    }
    FaultHypothesis slow{slow_rank};
    for (const auto& [rank, times] : compute) {
      if (times.first > slow.severity * times.second)
        slow = {slow_rank, VertexId(rank), times.first / times.second};
    }
    std::vector all{late, slow};
    std::erase_if(all, [](const FaultHypothesis& one) {
      return std::clamp(one.severity, 1e-6, 1e6) != one.severity;
    });
    return all;
  }

  /// A slow GPU beside the rank that waits longest. Where it fits as well as a link, it is
  /// likelier.
  void try_the_untraced(std::vector<JobFit>& fits, const JobFit& sound) {
    const auto excess_of = [&](const auto& entry) {
      return excess_.contains(entry.first) ? excess_.at(entry.first) : 0;
    };
    const auto worst = std::ranges::max_element(observed_.untraced, {}, excess_of);
    if (worst == observed_.untraced.end() || worst->second.empty() ||
        *worst->second.rbegin() >= scenario_.cluster->gpus())
      return;
    JobFit fit = with_severity_fitted({slow_rank, VertexId(*worst->second.begin()), 0.5});
    if (fit.misfit < sound.misfit / 4)
      std::erase_if(
          fits, [&](const JobFit& other) { return other.misfit > fit.misfit - sound.misfit / 20; });
    for (const std::int64_t rank : worst->second) {
      fit.hypothesis.part = rank;
      fits.push_back(fit);
    }
  }

  /// Each cable by the cosine between the groups' loads on it and their excess, best first.
  [[nodiscard]] std::multimap<double, CableId, std::greater<>> cables_by_promise() const {
    std::map<CableId, std::map<std::int32_t, double>> loads;
    const auto network = healthy_run_->network();
    Path path;
    for (const Plan& plan : healthy_run_->plans().initial()) {
      const Schedule& schedule = plan.schedule();
      for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
        if (schedule.connections[id].is_local()) continue;
        network->route(path, {schedule, plan.vertices}, id, {scenario_.seed, 0});
        const double bytes =
            1.0 * schedule.total_size(schedule.connections[id]).count * plan.use.calls;
        for (const auto& [link, weight] : path.loads)
          loads[link / 2][static_cast<std::int32_t>(plan.use.group)] += bytes * weight;
      }
    }
    std::map<std::int32_t, double> excess;
    for (const auto& [group, cells] : healthy_.by_group) {
      for (const auto& cell : cells)
        excess[group] += excess_.contains(cell) ? excess_.at(cell) / cells.size() : 0;
    }
    std::multimap<double, CableId, std::greater<>> ranked;
    for (const auto& [cable, by_group] : loads) {
      double along = 0;
      double squares = 0;
      for (const auto& [group, bytes] : by_group) {
        along += bytes * excess[group];
        squares += bytes * bytes;
      }
      // Of equals, a NIC's cable is likelier than an NVLink.
      const double prior = scenario_.cluster->cables[cable].medium == Medium::nvlink ? 0.99 : 1;
      if (along > 0) ranked.emplace(prior * along / std::sqrt(squares), cable);
    }
    return ranked;
  }

  std::vector<JobFit> try_cables(const JobFit& sound, bool& is_open) {
    const auto ranked = cables_by_promise();
    std::vector<FaultHypothesis> hypotheses;
    std::map<std::pair<Medium, Role>, double> severities;  // fitted once for each tier
    const Cluster& cluster = *scenario_.cluster;
    for (const auto& [promise, id] : ranked) {
      if (promise < ranked.begin()->first / 2) break;
      is_open = hypotheses.size() == most_cables_tried;
      if (is_open) break;
      const Cable& cable = cluster.cables[id];
      const auto [tier, is_new] =
          severities.try_emplace({cable.medium, cluster.vertices[cable.a].role});
      if (is_new)
        tier->second = with_severity_fitted({slow_cable, forward(id), 1}).hypothesis.severity;
      hypotheses.push_back({slow_cable, forward(id), tier->second});
    }
    std::vector<JobFit> fits;
    const auto is_close = [&](const JobFit& fit) { return fit.misfit < sound.misfit / 100; };
    while (fits.size() < hypotheses.size() && std::ranges::none_of(fits, is_close)) {
      const std::size_t done = fits.size();
      fits.resize(std::min(done + cables_a_batch, hypotheses.size()));
      for_each_in_parallel(std::ssize(fits) - done, options_.threads, [&] {
        return [&](std::int64_t at) { fits[done + at] = fit_of(hypotheses[done + at]); };
      });
    }
    is_open = is_open || fits.size() < hypotheses.size();
    // Cables of one tier may carry different loads, so those that come near get a severity of their
    // own.
    constexpr std::size_t most_refitted = 4;
    std::ranges::stable_sort(fits, {}, &JobFit::misfit);
    for (JobFit& fit : std::span{fits}.first(std::min(fits.size(), most_refitted))) {
      if (fits.front().misfit > sound.misfit / 100) fit = with_severity_fitted(fit.hypothesis);
    }
    return fits;
  }

  [[nodiscard]] std::vector<Suspect> those_alike(std::span<const JobFit> fits,
                                                 const JobFit& sound) const {
    const Seconds cost{fits.front().step - sound.step};
    std::vector<Suspect> suspects;
    const auto list = [&](const FaultHypothesis& hypothesis) {
      const auto is_same = [&](const Suspect& other) {
        return other.hypothesis.kind == hypothesis.kind && other.hypothesis.part == hypothesis.part;
      };
      if (std::ranges::none_of(suspects, is_same)) suspects.push_back({hypothesis, cost});
    };
    for (const JobFit& fit : fits) {
      if (fit.misfit > 1.2 * fits.front().misfit + sound.misfit / 100) break;
      list(fit.hypothesis);
      if (!fit.hypothesis.is_link() || scenario_.cluster->routing == Routing::ecmp) continue;
      for (const LinkId link : equals_of(*scenario_.cluster, fit.hypothesis.part))
        list({slow_cable, link, fit.hypothesis.severity});
    }
    return suspects;
  }

  const Scenario& scenario_;
  const RunOptions& options_;
  std::atomic<std::int64_t> runs_ = 0;
  Footprint observed_;
  std::shared_ptr<const Simulation> healthy_run_;
  Footprint healthy_;
  std::map<Footprint::Cell, double> excess_;
};

}  // namespace

Diagnosis diagnose_steps(const Scenario& scenario, const StepHistory& log, double tolerance,
                         const RunOptions& options) {
  using enum Diagnosis::Verdict;
  RunOptions unchecked = options;
  unchecked.check.mode = CheckMode::off;
  const Seconds step = run_scenario(scenario, unchecked).time / scenario.workload.iterations;
  Diagnosis diagnosis{.verdict = log.usual < step * (1 - tolerance) ? faster : healthy,
                      .collective = {.ranks = scenario.workload.gpus()},
                      .iterations_seen = std::ssize(log.steps),
                      .simulations = 1,
                      .observed = log.mean,
                      .healthy = step,
                      .reproduced = step};
  if (!log.episodes.empty() || log.usual > step * (1 + tolerance)) diagnosis.verdict = unexplained;
  return diagnosis;
}

Diagnosis diagnose_job(const Scenario& scenario, RecordedJob recorded, double tolerance,
                       const RunOptions& options) {
  require_recordable(scenario.workload);
  RunOptions quiet = options;
  quiet.meter = options.meter.part(0);
  return JobDiagnoser{scenario, std::move(recorded), quiet}.diagnose(tolerance);
}

}  // namespace collsim
