#include "reports/pages/run_timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "sim/runtime/trial.hpp"
#include "sim/workloads/one_call.hpp"
#include "sim/workloads/training/facts.hpp"

namespace collsim {
namespace {

constexpr std::uint32_t even_timeline_rows = 32;
constexpr std::size_t most_faulty_rows = 6;
constexpr std::size_t most_jobs_apart = 16;
constexpr int most_stages_apart = 64;
constexpr std::size_t backward_shares = 3;
constexpr std::size_t most_path_steps = 2000;
constexpr std::uint32_t not_in_timeline = ~0U;

/// The GPU of each rank or worker, or the sender of each flow.
std::vector<VertexId> timeline_gpus(const Workload& workload) {
  const auto* flows = flows_of(workload);
  if (flows == nullptr) return workload.gpus();
  std::vector<VertexId> senders;
  for (const Flow& flow : *flows) senders.push_back(flow.from);
  return senders;
}

/// By GPU. Of a GPU's flows, the one that ends last.
std::vector<std::uint32_t> workers_by_gpu(const Cluster& cluster, const std::vector<VertexId>& gpus,
                                          const std::vector<Interval>& spans) {
  std::vector workers(cluster.vertices.size(), not_in_timeline);
  for (std::uint32_t worker = 0; worker < gpus.size(); ++worker) {
    std::uint32_t& known = workers[gpus[worker]];
    if (known == not_in_timeline || spans[worker].end > spans[known].end) known = worker;
  }
  return workers;
}

/// `workers` are the faulty ones, the first most worth seeing.
std::vector<Stretch> faulty_stretches(const std::vector<std::uint32_t>& workers,
                                      const std::vector<bool>& is_faulty) {
  std::vector<Stretch> stretches;
  for (const std::uint32_t worker : workers) {
    const auto holds = [&](Stretch one) { return one.begin <= worker && worker < one.end; };
    if (stretches.size() == most_faulty_rows || std::ranges::any_of(stretches, holds)) continue;
    Stretch stretch{worker, worker + 1};
    while (stretch.begin > 0 && is_faulty[stretch.begin - 1]) --stretch.begin;
    while (stretch.end < is_faulty.size() && is_faulty[stretch.end]) ++stretch.end;
    stretches.push_back(stretch);
  }
  return stretches;
}

std::vector<Stretch> job_stretches(const Workload& workload) {
  if (workload.jobs.size() == 1 || workload.jobs.size() > most_jobs_apart) return {};
  std::vector<Stretch> stretches;
  std::uint32_t begin = 0;
  for (const Job& job : workload.jobs) {
    stretches.push_back({begin, begin + static_cast<std::uint32_t>(job.gpus.size())});
    begin = stretches.back().end;
  }
  return stretches;
}

/// The workers of each stage, if the workload is one pipeline.
std::optional<std::uint32_t> stage_size(const Workload& workload) {
  const Job& job = workload.jobs.front();
  if (workload.jobs.size() > 1 || !job.training) return std::nullopt;
  const int stages = job.training->parallelism.pipeline;
  if (stages == 1 || stages > most_stages_apart) return std::nullopt;
  return job.gpus.size() / stages;
}

std::string timeline_label(const Scenario& scenario, const std::vector<VertexId>& gpus,
                           Stretch workers) {
  const Cluster& cluster = *scenario.cluster;
  const auto [begin, end] = workers;
  if (const auto* flows = flows_of(scenario.workload)) {
    if (end - begin > 1) return fmt::format("flows {}–{}", begin, end - 1);
    return cluster.name(gpus[begin]) + " → " + cluster.name((*flows)[begin].to);
  }
  if (end - begin == 1) return cluster.name(gpus[begin]);
  const auto members = std::span{gpus}.subspan(begin, end - begin);
  const Node& node = cluster.node(members.front());
  if (std::ranges::equal(members, node.gpus)) return node.name;
  const auto skips = [](VertexId one, VertexId next) { return next != one + 1; };
  if (std::ranges::adjacent_find(members, skips) == members.end()) {
    const Node& last = cluster.node(members.back());
    if (members.front() == node.gpus.front() && members.back() == last.gpus.back())
      return node.name + "–" + last.name;
  }
  return fmt::format("{} + {}", cluster.name(members.front()), members.size() - 1);
}

void add_to_slots(std::span<double> shares, Interval span, Seconds slot, double weight) {
  const double from = span.start / slot;
  const double to = span.end / slot;
  for (auto at = static_cast<std::size_t>(from); at < timeline_slots && at < to; ++at) {
    shares[at] += weight * (std::min(to, at + 1.0) - std::max(from, 1.0 * at));
  }
}

void fill_row(TimelineRow& row, const Workload& workload, const RunResult& result) {
  const Seconds slot = result.time / timeline_slots;
  const double each = 1.0 / (row.workers.end - row.workers.begin);
  const OpLog& log = *result.details->log;
  std::map<std::uint32_t, double> weights;  // by simulated rank
  for (std::uint32_t worker = row.workers.begin; worker < row.workers.end; ++worker) {
    if (flows_of(workload) != nullptr) {
      add_to_slots(row.shares[static_cast<std::size_t>(Doing::communicating)],
                   result.timings.front()[worker], slot, each);
    } else if (!log.ranks.empty()) {
      weights[log.folding->workers.class_of[worker]] += each;
    }
  }
  const Job& job =
      workload.jobs[result.details->simulation->plans().roster().workers[row.workers.begin].job];
  for (const auto& [rank, weight] : weights) {
    for (const auto& [span, label, doing] : log.ranks[rank].activities) {
      const bool is_backward =
          workload.jobs.size() == 1 && job.training && job.program->labels[label] == "backward";
      add_to_slots(row.shares.at(is_backward ? backward_shares : static_cast<std::size_t>(doing)),
                   span, slot, weight);
    }
  }
}

/// What the path is doing in the middle of each of some equal spans.
std::vector<PathSegment> sampled_path(const std::vector<PathSegment>& segments) {
  const Seconds span = Seconds{segments.back().to} / most_path_steps;
  std::vector<PathSegment> samples;
  for (std::size_t index = 0; index < most_path_steps; ++index) {
    PathSegment sample =
        *std::ranges::lower_bound(segments, on_clock(span * (index + 0.5)), {}, &PathSegment::to);
    sample.from = on_clock(span * index);
    sample.to = on_clock(span * (index + 1));
    samples.push_back(sample);
  }
  return samples;
}

void add_timeline_path(FoldedTimeline& timeline, const std::vector<PathSegment>& segments,
                       const std::vector<std::uint32_t>& worker_of,
                       const std::vector<std::size_t>& row_of) {
  timeline.path_sampled = segments.size() > most_path_steps;
  std::vector<TimelineStep>& path = timeline.path;
  for (const auto& [gpu, from, to, kind, label] :
       timeline.path_sampled ? sampled_path(segments) : segments) {
    if (worker_of[gpu] == not_in_timeline) continue;
    const std::size_t row = row_of[worker_of[gpu]];
    if (path.empty() || path.back().row != row || path.back().kind != kind ||
        path.back().span.end != from) {
      path.push_back({row, {from, to}, kind});
    }
    path.back().span.end = to;
  }
}

}  // namespace

FoldedTimeline fold_timeline(const Scenario& scenario, const RunResult& result,
                             const std::vector<VertexId>& faulty) {
  const std::vector<VertexId> gpus = timeline_gpus(scenario.workload);
  const auto count = static_cast<std::uint32_t>(gpus.size());
  const auto worker_of = workers_by_gpu(*scenario.cluster, gpus, result.timings.back());
  std::vector<std::uint32_t> faulty_workers;
  std::vector<bool> is_faulty(count);
  for (const VertexId gpu : faulty) {
    if (worker_of[gpu] == not_in_timeline) continue;
    faulty_workers.push_back(worker_of[gpu]);
    is_faulty[worker_of[gpu]] = true;
  }
  std::vector<Stretch> apart = faulty_stretches(faulty_workers, is_faulty);
  std::ranges::copy(job_stretches(scenario.workload), std::back_inserter(apart));
  const auto node = static_cast<std::uint32_t>(scenario.cluster->nodes.front().gpus.size());
  std::uint32_t size = (count + even_timeline_rows - 1) / even_timeline_rows;
  if (size > 1) size = (size + node - 1) / node * node;

  const std::optional<std::uint32_t> stage = stage_size(scenario.workload);

  FoldedTimeline timeline;
  std::vector<std::size_t> row_of;  // by worker
  for (const Stretch workers : fold_row(count, stage.value_or(size), apart)) {
    row_of.resize(workers.end, timeline.rows.size());
    const auto end = is_faulty.begin() + workers.end;
    std::string label = timeline_label(scenario, gpus, workers);
    if (stage) {
      const std::string name = fmt::format("stage {}", workers.begin / *stage);
      label = workers.end - workers.begin == *stage ? name : fmt::format("{}: {}", name, label);
    }
    timeline.rows.push_back({workers, std::move(label),
                             std::find(is_faulty.begin() + workers.begin, end, true) != end});
  }
  if (result.time == Seconds{}) return timeline;
  for (TimelineRow& row : timeline.rows) fill_row(row, scenario.workload, result);
  if (result.explanation && result.explanation->path) {
    add_timeline_path(timeline, result.explanation->path->segments, worker_of, row_of);
  }
  return timeline;
}

}  // namespace collsim
