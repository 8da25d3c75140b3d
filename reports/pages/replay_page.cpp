#include "reports/pages/page.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "reports/replay_report.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_timeline_workers = 16;
constexpr std::size_t most_bars_a_worker = 600;

/// The step that is the median in its loss.
std::uint32_t typical_step(const JobAnalysis& analysis) {
  std::vector<std::uint32_t> steps(analysis.ideal.step_times.size());
  std::iota(steps.begin(), steps.end(), 0);
  std::ranges::sort(steps, {}, [&](std::uint32_t step) {
    return analysis.observed.step_times[step] - analysis.ideal.step_times[step];
  });
  return steps[steps.size() / 2];
}

enum class Suspicion : std::uint8_t { none, shared, named };

/// A headline that names no rank is of a whole stage, or of everyone.
Suspicion suspicion_of(const RecordedWorker& worker, std::span<const NamedSuspect> suspects) {
  for (const NamedSuspect& suspect : suspects) {
    if (std::ranges::count(suspect.ranks, worker.rank) > 0) return Suspicion::named;
  }
  if (suspects.empty() || !suspects[0].ranks.empty()) return Suspicion::none;
  return suspects[0].stage.value_or(worker.stage) == worker.stage ? Suspicion::shared
                                                                  : Suspicion::none;
}

/// Suspects first, and the worst of them.
std::vector<std::uint32_t> workers_by_blame(std::span<const Suspicion> suspicions,
                                            const JobAnalysis& analysis) {
  std::vector<std::uint32_t> order(suspicions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t worker) {
    return std::pair{suspicions[worker], analysis.by_worker[worker]};
  });
  return order;
}

/// The worst worker, and then one of each other stage of its replica, before the next worst.
std::vector<bool> shown_workers(const RecordedJob& job, std::vector<std::uint32_t> order) {
  const std::size_t worst = order.front();
  std::set<std::int64_t> stages;
  std::vector<bool> leads(order.size());
  for (const std::uint32_t worker : order)
    leads[worker] = job.workers[worker].dp_rank == job.workers[worst].dp_rank &&
                    stages.insert(job.workers[worker].stage).second;
  std::ranges::stable_partition(order, [&](std::uint32_t worker) { return leads[worker]; });
  std::vector<bool> shown(order.size());
  for (const std::uint32_t worker :
       std::span{order}.first(std::min(order.size(), most_timeline_workers)))
    shown[worker] = true;
  return shown;
}

/// Each is a worker, a kind, a start and an end, from the step's beginning.
Json bars_json(const JobGraph& graph, const JobGraph::Replay& replay, std::uint32_t step,
               const std::vector<bool>& shown) {
  const RecordedJob& job = graph.job();
  std::vector<std::uint32_t> ops;
  double end = 0;
  for (std::uint32_t op = 0; op < job.ops.size(); ++op) {
    if (job.ops[op].step != step) continue;
    end = std::max(end, replay.ends[op]);
    if (shown[job.ops[op].worker] && job.computes(op)) ops.push_back(op);
  }
  const double origin = end - replay.step_times[step];
  const double least = replay.step_times[step] / most_bars_a_worker;
  Json::Array bars;
  for (auto op = ops.begin(); op != ops.end();) {
    const std::uint32_t first = *op++;
    double until = replay.ends[first];
    for (; op != ops.end() && job.ops[*op].worker == job.ops[first].worker &&
           replay.ends[*op] < replay.starts[first] + least;
         ++op)
      until = replay.ends[*op];
    bars.emplace_back(Json::Array{job.ops[first].worker, job.kinds[job.ops[first].kind].name,
                                  replay.starts[first] - origin, until - origin});
  }
  return bars;
}

}  // namespace

Page replay_page(const ReplayReport& report) {
  Page page{.script = "replay/replay.js",
            .title = replay_headline(report),
            .data = {{"replay", replay_json(report)}}};
  if (report.graph == nullptr) return page;
  const JobGraph& graph = *report.graph;
  const JobAnalysis& analysis = *report.analysis;
  const RecordedJob& job = graph.job();
  std::vector<Suspicion> suspicions(job.workers.size());
  std::ranges::transform(job.workers, suspicions.begin(), [&](const RecordedWorker& worker) {
    return suspicion_of(worker, report.suspects);
  });
  const std::vector<std::uint32_t> order = workers_by_blame(suspicions, analysis);
  Json::Array cells;  // the worker that stands for each stage of each replica
  for (std::set<std::pair<std::int64_t, std::int64_t>> taken; const std::uint32_t worker : order) {
    if (taken.emplace(job.workers[worker].stage, job.workers[worker].dp_rank).second)
      cells.emplace_back(worker);
  }
  Json::Array workers;
  for (std::size_t at = 0; at < job.workers.size(); ++at) {
    const auto& [rank, dp_rank, stage] = job.workers[at];
    workers.emplace_back(Json::Object{{"rank", rank},
                                      {"replica", dp_rank},
                                      {"stage", stage},
                                      {"suspect", suspicions[at] != Suspicion::none},
                                      {"slowdown", analysis.by_worker[at]}});
  }
  const std::uint32_t step = typical_step(analysis);
  const std::vector<bool> shown = shown_workers(job, order);
  page.data.insert(page.data.end(), {{"workers", std::move(workers)},
                                     {"cells", std::move(cells)},
                                     {"step", graph.steps()[step]},
                                     {"real", bars_json(graph, analysis.observed, step, shown)},
                                     {"ideal", bars_json(graph, analysis.ideal, step, shown)}});
  return page;
}

}  // namespace collsim
