#include "reports/notable_gpus.hpp"

#include <algorithm>
#include <set>

#include "sim/runtime/trial.hpp"

namespace collsim {

std::vector<VertexId> faulty_gpus(const Scenario& scenario, const RunResult& result) {
  std::set<VertexId> faulty;
  for (const RankFault& fault :
       drawn_for_trial(scenario.faults.ranks, Draws{scenario.seed, result.trial})) {
    faulty.insert(fault.gpus.begin(), fault.gpus.end());
  }
  std::vector<VertexId> gpus;
  for (const Blame& blame :
       result.explanation ? result.explanation->blame.entries : std::vector<Blame>{}) {
    for (const VertexId gpu : blame.gpus) {
      if (faulty.erase(gpu) > 0) gpus.push_back(gpu);
    }
  }
  gpus.insert(gpus.end(), faulty.begin(), faulty.end());
  return gpus;
}

std::vector<VertexId> hampered_gpus(const Scenario& scenario, const RunResult& result) {
  std::vector<VertexId> gpus = faulty_gpus(scenario, result);
  for (const LinkFault& fault : scenario.faults.links) {
    for (const LinkId link : fault.links) {
      const Cable& cable = scenario.cluster->cable_of(link);
      for (const VertexId end : {cable.a, cable.b}) {
        if (scenario.cluster->is_gpu(end)) gpus.push_back(end);
      }
    }
  }
  return gpus;
}

std::vector<VertexId> notable_gpus(const Scenario& scenario, const RunResult& result) {
  constexpr std::size_t most_hampered = 16;
  std::vector<VertexId> gpus = hampered_gpus(scenario, result);
  gpus.resize(std::min(gpus.size(), most_hampered));

  const auto& workers = result.details->simulation->plans().roster().workers;
  std::set<const RankProgram*> programs;
  for (const auto& worker : workers) {
    if (programs.insert(worker.program).second) gpus.push_back(worker.gpu);
  }
  if (result.explanation && result.explanation->path) {
    std::vector<Duration> on_path(scenario.cluster->vertices.size());
    const auto first = std::ssize(gpus);
    for (const PathSegment& segment : result.explanation->path->segments) {
      if (on_path[segment.rank] == Duration{} && scenario.cluster->is_gpu(segment.rank))
        gpus.push_back(segment.rank);
      on_path[segment.rank] += segment.to - segment.from;
    }
    std::ranges::stable_sort(gpus.begin() + first, gpus.end(), std::greater{},
                             [&](VertexId gpu) { return on_path[gpu]; });
  }
  for (const std::uint32_t worker : result.details->log->folding->workers.first_member)
    gpus.push_back(workers[worker].gpu);

  std::set<VertexId> seen;
  std::erase_if(gpus, [&](VertexId gpu) { return !seen.insert(gpu).second; });
  return gpus;
}

}  // namespace collsim
