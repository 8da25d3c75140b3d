#include "reports/pages/page.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "reports/notable_gpus.hpp"
#include "reports/pages/cluster_data.hpp"
#include "reports/pages/player_data.hpp"
#include "reports/pages/run_timeline.hpp"
#include "reports/run_report.hpp"
#include "reports/run_tables.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_faults_apart = 4;
constexpr std::size_t most_blame_bars = 12;
constexpr std::size_t trial_histogram_bins = 40;
constexpr std::size_t most_iteration_bars = 400;

/// The ends of the busiest link, and the first few subjects of blame.
std::vector<VertexId> parts_to_keep_apart(const Cluster& cluster, const RunResult& result) {
  std::vector<VertexId> parts;
  const auto add_ends = [&](LinkId link) {
    parts.insert(parts.end(), {cluster.source(link), cluster.target(link)});
  };
  if (result.busiest_link) add_ends(result.busiest_link->link);
  const std::vector<Blame>& entries = result.explanation->blame.entries;
  for (const Blame& blame : std::span{entries}.first(std::min(entries.size(), most_faults_apart))) {
    if (blame.whole_switch) {
      parts.push_back(*blame.whole_switch);
    } else if (!blame.gpus.empty()) {
      parts.push_back(blame.gpus.front());
    } else if (!blame.links.empty()) {
      add_ends(blame.links.front());
    }
  }
  return parts;
}

ClusterUse use_of_cluster(const Scenario& scenario, const RunResult& result,
                          const std::vector<VertexId>& faulty) {
  ClusterUse use{.carried = result.details->carried,
                 .loads = link_loads(*scenario.cluster, result),
                 .faulty_parts = {faulty.begin(), faulty.end()},
                 .apart = parts_to_keep_apart(*scenario.cluster, result),
                 .paused_s = result.details->paused_s};
  for (const LinkFault& fault : scenario.faults.links) {
    for (const LinkId link : fault.links) {
      FaultyLink& faulty_link = use.faulty_links[link];
      (fault.window.lasts_until(on_clock(result.time)) ? faulty_link.share
                                                       : faulty_link.share_at_times) *= fault.share;
      faulty_link.loss += fault.loss;
      if (!fault.whole_switch && nic_name(*scenario.cluster, link))
        use.faulty_parts.insert(scenario.cluster->cable_of(link).a);
    }
    if (fault.whole_switch) use.faulty_parts.insert(*fault.whole_switch);
  }
  for (const auto& [link, fault] : use.faulty_links) {
    if (fault.share > 0) use.loads[link] /= fault.share;
  }
  return use;
}

Json folded_timeline_json(const FoldedTimeline& timeline) {
  Json::Array rows;
  for (const TimelineRow& row : timeline.rows) {
    Json::Array percents;
    for (const auto& shares : row.shares) {
      Json::Array slots;
      for (const double share : shares) {
        // One straggler among a row's many must not round to nothing.
        slots.emplace_back(share > 1e-6 ? std::max(1L, std::lround(100 * share)) : 0L);
      }
      percents.emplace_back(std::move(slots));
    }
    rows.emplace_back(Json::Object{{"label", row.label},
                                   {"members", row.workers.end - row.workers.begin},
                                   {"faulty", row.faulty},
                                   {"percents", std::move(percents)}});
  }
  Json::Array path;
  for (const auto& [row, span, kind] : timeline.path) {
    path.emplace_back(Json::Object{{"row", row},
                                   {"from_s", Seconds{span.start}.count()},
                                   {"to_s", Seconds{span.end}.count()},
                                   {"kind", spending_label(kind)}});
  }
  return Json::Object{
      {"rows", std::move(rows)}, {"path", std::move(path)}, {"sampled", timeline.path_sampled}};
}

Json page_explanation_json(const Cluster& cluster, const Explanation& explanation) {
  const std::vector<Blame>& entries = explanation.blame.entries;
  Json::Array blamed;
  for (const Blame& blame : std::span{entries}.first(std::min(entries.size(), most_blame_bars))) {
    blamed.emplace_back(
        Json::Object{{"name", accusation(cluster, blame)},
                     {"cost_s", Seconds{blame.cost}.count()},
                     {"alone_s", blame.masked ? Seconds{blame.cost_alone.value()}.count() : 0.0},
                     {"unresolved", blame.unresolved}});
  }
  Json::Array spent;
  for (std::size_t kind = 0; explanation.path && kind < kinds_of_spending; ++kind) {
    spent.emplace_back(
        Json::Object{{"name", spending_label(static_cast<Spent>(kind))},
                     {"time_s", Seconds{explanation.path->totals.at(kind)}.count()}});
  }
  return Json::Object{{"why_no_path", explanation.path ? "" : why_no_log()},
                      {"summarised", explanation.path && explanation.path->is_summarised},
                      {"blame", std::move(blamed)},
                      {"spent", std::move(spent)}};
}

/// Equal bins from the shortest trial to the longest.
Json trial_histogram_json(const std::vector<Duration>& times) {
  const auto [low, high] = std::ranges::minmax(times);
  std::vector<std::int64_t> counts(low == high ? 1 : trial_histogram_bins);
  for (const Duration time : times) {
    const double place = low == high ? 0 : Seconds{time - low} / (high - low) * counts.size();
    ++counts[std::min(static_cast<std::size_t>(place), counts.size() - 1)];
  }
  return Json::Object{{"from_s", Seconds{low}.count()},
                      {"to_s", Seconds{high}.count()},
                      {"counts", Json::Array(counts.begin(), counts.end())}};
}

/// Neighbours share a bar, which is as high as their worst.
Json iterations_json(const RunResult& result) {
  const std::vector<Duration> times =
      result.iterations ? iteration_times(result.timings) : std::vector<Duration>{};
  const std::size_t each = (times.size() + most_iteration_bars - 1) / most_iteration_bars;
  Json::Array bars;
  for (std::size_t first = 0; first < times.size(); first += each) {
    const auto some = std::span{times}.subspan(first, std::min(each, times.size() - first));
    bars.emplace_back(Json::Object{{"first", first},
                                   {"last", first + some.size() - 1},
                                   {"time_s", Seconds{std::ranges::max(some)}.count()}});
  }
  return bars;
}

/// The step's error, over the whole campaign.
Json campaign_range_json(const RunResult& result) {
  if (!result.campaign || !result.range) return {};
  const double time = result.campaign->time.count();
  return Json::Array{time * result.range->low, time * result.range->high};
}

/// What `--json` prints, without the lists that grow with the cluster.
Json::Object run_figures_json(const Scenario& scenario, const RunResult& result) {
  Json::Object figures = run_json(scenario, result);
  const bool is_one_call = scenario.workload.is_one_call();
  std::erase_if(figures, [&](const auto& member) {
    const std::string& key = member.first;
    return key == "finish_s" || key == "outputs" || key == "blame" || key == "critical_path" ||
           key == "collectives" || (key == "jobs" && is_one_call);
  });
  return figures;
}

Json::Array tiles_of(const Scenario& scenario, const RunResult& result) {
  std::vector<Figure> figures = run_figures(scenario, result);
  if (const auto& [jobs, iterations] = scenario.workload; jobs.size() == 1 && jobs[0].training)
    std::ranges::move(training_figures(jobs[0], result.jobs[0].times, iterations),
                      std::back_inserter(figures));
  return figure_tiles(figures);
}

}  // namespace

Page run_page(const Scenario& scenario, const RunResult& result) {
  const Cluster& cluster = *scenario.cluster;
  const std::vector<VertexId> faulty = faulty_gpus(scenario, result);
  const auto timeline = fold_timeline(scenario, result, hampered_gpus(scenario, result));
  return {.script = "run/run.js",
          .title = run_headline(scenario.workload, result) + " · " + cluster_in_brief(cluster),
          .data = {{"run", run_figures_json(scenario, result)},
                   {"tiles", tiles_of(scenario, result)},
                   {"cluster", cluster_data(cluster, use_of_cluster(scenario, result, faulty))},
                   {"timeline", folded_timeline_json(timeline)},
                   {"explanation", page_explanation_json(cluster, *result.explanation)},
                   {"iterations", iterations_json(result)},
                   {"campaign_range_s", campaign_range_json(result)},
                   {"player", player_data(scenario, result)},
                   {"histogram", trial_histogram_json(result.details->trial_times)}}};
}

}  // namespace collsim
