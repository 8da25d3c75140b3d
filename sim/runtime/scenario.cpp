#include "sim/runtime/scenario.hpp"

#include "sim/libraries/ideal/ideal.hpp"
#include "sim/libraries/nccl/nccl.hpp"

namespace collsim {

std::vector<VertexId> Workload::gpus() const {
  std::vector<VertexId> all;
  for (const Job& job : jobs) all.insert(all.end(), job.gpus.begin(), job.gpus.end());
  return all;
}

// Calls would meet at a GPU's adder, which no flow stands for, and each flow is but one message.
std::optional<std::string> key_that_needs_messages(const Scenario& scenario) {
  if (scenario.cluster->reduce_bandwidth != unlimited) return "cluster.reduce_bandwidth";
  for (const Job& job : scenario.workload.jobs) {
    for (const Communication& one : job.program->communications) {
      if (std::holds_alternative<std::vector<Flow>>(one)) return "flows";
    }
  }
  return std::nullopt;
}

std::unique_ptr<Library> library_of(const Scenario& scenario) {
  return scenario.nccl ? nccl_library(*scenario.cluster, *scenario.nccl)
                       : ideal_library(*scenario.cluster);
}

}  // namespace collsim
