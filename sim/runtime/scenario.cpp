#include "sim/runtime/scenario.hpp"

namespace collsim {

std::vector<VertexId> gpus_of(const Workload& workload) {
  if (const auto* collective = std::get_if<Collective>(&workload)) return collective->ranks;
  std::vector<VertexId> gpus;
  if (const auto* jobs = std::get_if<Jobs>(&workload)) {
    for (const Job& job : jobs->jobs) gpus.insert(gpus.end(), job.gpus.begin(), job.gpus.end());
    return gpus;
  }
  for (const Flow& flow : std::get<std::vector<Flow>>(workload))
    gpus.insert(gpus.end(), {flow.from, flow.to});
  return gpus;
}

}  // namespace collsim
