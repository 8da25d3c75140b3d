#include "sim/studies/replay/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "sim/studies/common/parallel.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_replayed_workers = 32;

struct PartLeft {
  std::function<bool(const RecordedOp&)> is_left;
  double* slowdown = nullptr;
};

std::vector<std::uint32_t> workers_by_excess(const JobGraph& graph, const OpTimes& ideal) {
  const RecordedJob& job = graph.job();
  std::vector<double> excess(job.workers.size());
  for (std::size_t op = 0; op < job.ops.size(); ++op)
    excess[job.ops[op].worker] +=
        graph.recorded().own[op] + graph.recorded().gap[op] - ideal.own[op] - ideal.gap[op];
  std::vector<std::uint32_t> order(excess.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::uint32_t worker) { return excess[worker]; });
  return order;
}

std::vector<std::string> doubts_about(const JobGraph& graph, const JobAnalysis& analysis) {
  const RecordedJob& job = graph.job();
  std::vector<std::string> warnings;
  std::int64_t unmatched = 0;
  for (std::uint32_t op = 0; op < job.ops.size(); ++op)
    unmatched += graph.is_partial(op) && job.kinds[job.ops[op].kind].is_hop() ? 1 : 0;
  const Numbering stages = graph.grid().stages;
  const Numbering replicas = graph.grid().replicas;
  std::set<std::pair<std::int64_t, std::int64_t>> places;
  for (const RecordedWorker& worker : job.workers)
    places.emplace(replicas.place_of(worker.dp_rank), stages.place_of(worker.stage));
  const std::int64_t missing = stages.count() * replicas.count() - std::ssize(places);
  if (missing > 0) {
    std::int64_t first = 0;
    while (places.contains({first / stages.count(), first % stages.count()})) ++first;
    warnings.push_back(fmt::format(
        "the trace lacks {} of the job's workers, such as stage {} of replica {}", missing,
        stages.first + first % stages.count(), replicas.first + first / stages.count()));
  }
  if (unmatched > 0) {
    warnings.push_back(
        fmt::format("{} sends and receives have no peer in the trace, so their waiting cannot be "
                    "told from their transfer",
                    unmatched));
  }
  if (job.workers.size() == 1)
    warnings.emplace_back("there is one worker, and so none to compare it with");
  if (const double error = analysis.replayed.mean_step() / analysis.observed.mean_step() - 1;
      std::abs(error) > 0.03) {
    warnings.push_back(fmt::format(
        "the replay is {:+.1f}% off the observed step, so the costs are as doubtful", 100 * error));
  }
  return warnings;
}

}  // namespace

JobAnalysis analyse(const JobGraph& graph, const Decomposition& parts, int threads, Meter meter) {
  const RecordedJob& job = graph.job();
  JobAnalysis analysis{graph.observed(), graph.replay(graph.recorded()), graph.replay(parts.ideal)};
  analysis.by_kind.resize(job.kinds.size());
  analysis.by_worker.resize(job.workers.size());
  for (const RecordedWorker& worker : job.workers)
    analysis.by_stage[worker.stage] = analysis.by_dp_rank[worker.dp_rank] = 1;
  std::vector<PartLeft> what_ifs;
  what_ifs.reserve(analysis.by_stage.size() + analysis.by_dp_rank.size() + job.kinds.size() +
                   most_replayed_workers);
  for (auto& entry : analysis.by_stage)
    what_ifs.push_back(
        {[&](const RecordedOp& op) { return job.workers[op.worker].stage == entry.first; },
         &entry.second});
  for (auto& entry : analysis.by_dp_rank)
    what_ifs.push_back(
        {[&](const RecordedOp& op) { return job.workers[op.worker].dp_rank == entry.first; },
         &entry.second});
  for (std::uint32_t kind = 0; kind < job.kinds.size(); ++kind)
    what_ifs.push_back(
        {[kind](const RecordedOp& op) { return op.kind == kind; }, &analysis.by_kind[kind]});
  const std::vector<std::uint32_t> order = workers_by_excess(graph, parts.ideal);
  const std::size_t replayed = std::min(order.size(), most_replayed_workers);
  for (const std::uint32_t worker : std::span{order}.first(replayed))
    what_ifs.push_back({[worker](const RecordedOp& op) { return op.worker == worker; },
                        &analysis.by_worker[worker]});

  analysis.causes = find_causes(graph, parts);
  // Gaps that are no cause are waits for one, and belong to no part.
  const bool gaps_count = std::ranges::any_of(analysis.causes.all, [](const Cause& cause) {
    return cause.kind == Cause::Kind::pauses || cause.kind == Cause::Kind::late ||
           cause.kind == Cause::Kind::host;
  });
  const Seconds ideal = analysis.ideal.mean_step();
  for_each_in_parallel(std::ssize(what_ifs), threads, [&] {
    return [&, times = parts.ideal](std::int64_t index) mutable {
      for (std::size_t op = 0; op < job.ops.size(); ++op) {
        const OpTimes& source =
            what_ifs[index].is_left(job.ops[op]) ? graph.recorded() : parts.ideal;
        times.own[op] = source.own[op];
        if (gaps_count) times.gap[op] = source.gap[op];
      }
      *what_ifs[index].slowdown = ideal > Seconds{} ? graph.replay(times).mean_step() / ideal : 1;
      meter.advance(1.0 / what_ifs.size());
    };
  });
  for (const std::uint32_t worker : std::span{order}.subspan(replayed)) {
    analysis.by_worker[worker] = std::min(analysis.by_stage[job.workers[worker].stage],
                                          analysis.by_dp_rank[job.workers[worker].dp_rank]);
  }

  std::vector<StepTime> steps;
  for (const std::int64_t step : graph.steps())
    steps.push_back({step, step, Seconds{analysis.observed.step_times[steps.size()]}});
  analysis.history = history_of(steps, std::vector<bool>(steps.size()));
  analysis.history.warm_up = job.warm_up_steps;
  analysis.warnings = doubts_about(graph, analysis);
  return analysis;
}

}  // namespace collsim
