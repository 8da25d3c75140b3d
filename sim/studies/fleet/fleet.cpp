#include "sim/studies/fleet/fleet.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

namespace collsim {
namespace {

/// Times each kind of job once for each shape of place.
class PlacePaces {
 public:
  PlacePaces(const Fleet& fleet, const JobsTimer& timer) : fleet_{fleet}, timer_{timer} {}

  Placed operator()(const SubmittedJob& job, std::span<const Slice> slices) {
    const JobKind& kind = fleet_.kinds[job.kind];
    if (!kind.workload) return {};
    const Seconds best = best_of(job.kind);
    Pace& pace = pace_on(job.kind, gpus_in(slices, job.demand.gpus, *fleet_.site.cluster));
    return {best > Seconds{} ? std::max(pace.time() / best, 1.0) : 1, &pace};
  }

  /// With the time that it takes at its best place on this cluster.
  SubmittedJob here(SubmittedJob job) {
    const JobKind& kind = fleet_.kinds[job.kind];
    if (!kind.step_time) return job;
    const double factor = best_of(job.kind) / *kind.step_time;
    job.work *= factor;
    job.limit *= factor;
    return job;
  }

 private:
  Seconds best_of(std::uint32_t kind) {
    if (!best_.contains(kind)) best_[kind] = pace_on(kind, fleet_.kinds[kind].best_gpus).time();
    return best_[kind];
  }

  using Shape = std::array<long, 5>;

  /// How many nodes, NVLink domains, leaves and pods it spans, each to within about a fifth.
  [[nodiscard]] Shape shape_of(std::uint32_t kind, std::span<const VertexId> gpus) const {
    const Cluster& cluster = *fleet_.site.cluster;
    std::array<std::set<std::uint32_t>, 4> spanned;
    for (const VertexId gpu : gpus) {
      const std::uint32_t node = cluster.node_of[gpu];
      if (!spanned[0].insert(node).second) continue;
      spanned[1].insert(cluster.nodes[node].domain);
      spanned[2].insert(fleet_.plan->leaf_of[node]);
      spanned[3].insert(fleet_.plan->pod_of[fleet_.plan->leaf_of[node]]);
    }
    Shape shape{kind};
    std::ranges::transform(spanned, shape.begin() + 1, [](const auto& parts) {
      return std::lround(2 * std::log2(parts.size()));
    });
    return shape;
  }

  Pace& pace_on(std::uint32_t number, const std::vector<VertexId>& gpus) {
    const Shape shape = shape_of(number, gpus);
    if (const auto known = paces_.find(shape); known != paces_.end()) return known->second;
    const JobKind& kind = fleet_.kinds[number];
    std::map<VertexId, VertexId> moved;
    for (std::size_t at = 0; at < gpus.size(); ++at) moved[kind.best_gpus[at]] = gpus[at];
    Scenario scenario = fleet_.site;
    for (VertexId& gpu : scenario.workload.jobs.emplace_back(*kind.workload).gpus) gpu = moved[gpu];
    return paces_.try_emplace(shape, std::move(scenario), 0, timer_).first->second;
  }

  const Fleet& fleet_;
  const JobsTimer& timer_;
  std::map<Shape, Pace> paces_;
  std::map<std::uint32_t, Seconds> best_;  // by kind
};

FleetFigures figures_of(std::string name, std::span<const std::uint32_t> numbers,
                        const Fleet& fleet, const MonthsResult& months, Seconds gpu_time) {
  FleetFigures figures{std::move(name), std::ssize(numbers)};
  std::vector<Seconds> waits;
  Seconds work{};
  for (const std::uint32_t number : numbers) {
    const JobStory& story = months.jobs[number];
    waits.push_back(story.start - fleet.jobs[number].submit);
    figures.mean_turnaround += (story.end - fleet.jobs[number].submit) / numbers.size();
    figures.makespan = std::max(figures.makespan, story.end);
    figures.gpu_time += (story.end - story.start) * story.gpus;
    figures.interruptions += std::reduce(story.interruptions.begin(), story.interruptions.end());
    work += story.ledger[Use::work] * fleet.jobs[number].demand.gpus;
  }
  std::ranges::sort(waits);
  figures.mean_wait = std::reduce(waits.begin(), waits.end()) / waits.size();
  figures.p90_wait = waits[(9 * waits.size() + 9) / 10 - 1];
  figures.max_wait = waits.back();
  figures.utilization = figures.gpu_time / gpu_time;
  figures.goodput = work / gpu_time;
  return figures;
}

std::vector<FleetResult::Moment> timeline_of(const Fleet& fleet, const MonthsResult& months) {
  std::vector<FleetResult::Moment> moments(240);
  const Seconds width = months.end / moments.size();
  const auto spread = [&](double FleetResult::Moment::* mean, double amount, Seconds from,
                          Seconds to) {
    for (auto at = static_cast<std::size_t>(from / width); at < moments.size() && at < to / width;
         ++at)
      moments[at].*mean +=
          amount * (std::min(to / width, at + 1.0) - std::max<double>(from / width, at));
  };
  for (std::size_t number = 0; number < months.jobs.size() && width > Seconds{}; ++number) {
    const JobStory& story = months.jobs[number];
    spread(&FleetResult::Moment::queued_jobs, 1, fleet.jobs[number].submit, story.start);
    spread(&FleetResult::Moment::occupancy, 1.0 * story.gpus / fleet.site.cluster->gpus(),
           story.start, story.end);
  }
  return moments;
}

}  // namespace

std::vector<VertexId> gpus_in(std::span<const Slice> slices, std::int64_t count,
                              const Cluster& cluster) {
  std::vector<VertexId> gpus;
  for (const auto [node, some] : slices)
    std::ranges::copy_n(cluster.nodes[node].gpus.begin(), some, std::back_inserter(gpus));
  gpus.resize(count);
  return gpus;
}

FleetResult simulate_fleet(const Fleet& fleet, const JobsTimer& timer, Meter meter) {
  PlacePaces paces{fleet, timer};
  std::vector<SubmittedJob> jobs = fleet.jobs;
  for (SubmittedJob& job : jobs) job = paces.here(job);
  const MonthsResult months = run_months(
      {*fleet.plan, fleet.hardships, std::move(jobs), std::ref(paces), fleet.rule, fleet.backfill},
      fleet.site.seed, meter);
  FleetResult result{.ledger = months.unheld,
                     .gpu_time = std::max(months.end, Seconds{1e-12}) * fleet.site.cluster->gpus(),
                     .timeline = timeline_of(fleet, months)};
  std::vector<std::uint32_t> all(fleet.jobs.size());
  std::iota(all.begin(), all.end(), 0);
  std::map<std::string, std::vector<std::uint32_t>> by_name;
  std::map<std::uint32_t, std::vector<std::uint32_t>> by_size;
  for (const std::uint32_t number : all) {
    const JobStory& story = months.jobs[number];
    const std::int32_t used = fleet.jobs[number].demand.gpus;
    result.ledger.add(story.ledger, used);
    result.ledger[Use::fragmentation] += (story.end - story.start) * (story.gpus - used);
    by_name[fleet.kinds[fleet.jobs[number].kind].name].push_back(number);
    by_size[std::bit_ceil(std::uint32_t(used))].push_back(number);
  }
  result.all = figures_of("all", all, fleet, months, result.gpu_time);
  result.load = result.all.gpu_time / (fleet.jobs.back().submit * fleet.site.cluster->gpus());
  for (const auto& [name, numbers] : by_name)
    result.by_name.push_back(figures_of(name, numbers, fleet, months, result.gpu_time));
  for (const auto& [size, numbers] : by_size)
    result.by_size.push_back(
        figures_of(std::to_string(size), numbers, fleet, months, result.gpu_time));
  return result;
}

}  // namespace collsim
