#include "reports/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/summary.hpp"

namespace collsim {
namespace {

using PauseRoot = std::pair<LinkId, PauseLog::Root>;

/// Those with victims first, and the longest of them.
std::vector<PauseRoot> worst_roots(const PauseLog& log, std::size_t most) {
  std::vector<PauseRoot> roots{log.roots.begin(), log.roots.end()};
  std::erase_if(roots, [](const PauseRoot& root) { return root.second.time == Duration{}; });
  std::ranges::stable_sort(roots, std::greater{}, [](const PauseRoot& root) {
    return std::pair{!root.second.victims.empty(), root.second.time};
  });
  roots.resize(std::min(roots.size(), most));
  return roots;
}

std::vector<std::string> jobs_among(const std::set<VertexId>& gpus, const Workload& workload) {
  std::vector<std::string> names;
  for (const Job& job : workload.jobs) {
    if (workload.jobs.size() > 1 &&
        std::ranges::any_of(job.gpus, [&](VertexId gpu) { return gpus.contains(gpu); }))
      names.push_back(job.name);
  }
  return names;
}

}  // namespace

std::vector<std::string> pause_verdicts(const Scenario& scenario, const PauseLog& log) {
  const Cluster& cluster = *scenario.cluster;
  const std::vector<PauseRoot> roots = worst_roots(log, 1);
  if (roots.empty()) return {};
  const auto& [link, root] = roots.front();
  std::string text = fmt::format("The queue for {} -> {} pauses the links before it for {}",
                                 cluster.name(cluster.source(link)),
                                 cluster.name(cluster.target(link)), to_text(root.time));
  if (root.victims.empty()) return {text + ", but holds up no other traffic."};
  text += ", and so holds up other traffic from " + cluster.name(*root.victims.begin());
  if (root.victims.size() > 1) text += " and " + counted(std::ssize(root.victims) - 1, "other");
  if (const auto jobs = jobs_among(root.victims, scenario.workload); !jobs.empty())
    text += fmt::format(", of {}", fmt::join(jobs, " and "));
  return {text + '.'};
}

Json pauses_json(const Scenario& scenario, const PauseLog& log) {
  constexpr std::size_t most_listed = 100;
  const Cluster& cluster = *scenario.cluster;
  Json::Array all;
  for (const auto& [link, root] : worst_roots(log, most_listed)) {
    const std::vector<std::string> jobs = jobs_among(root.victims, scenario.workload);
    Json::Array victims;
    for (const VertexId sender : root.victims) victims.emplace_back(cluster.name(sender));
    all.emplace_back(Json::Object{{"link", Json::Array{cluster.name(cluster.source(link)),
                                                       cluster.name(cluster.target(link))}},
                                  {"time_s", Seconds{root.time}.count()},
                                  {"victims", std::move(victims)},
                                  {"victim_jobs", Json::Array(jobs.begin(), jobs.end())}});
  }
  return all;
}

}  // namespace collsim
