#include "sim/runtime/scenario.hpp"

#include "sim/libraries/ideal/ideal.hpp"
#include "sim/libraries/nccl/nccl.hpp"

namespace collsim {

std::vector<VertexId> Workload::gpus() const {
  std::vector<VertexId> all;
  for (const Job& job : jobs) all.insert(all.end(), job.gpus.begin(), job.gpus.end());
  return all;
}

std::unique_ptr<Library> library_of(const Scenario& scenario) {
  return scenario.nccl ? nccl_library(*scenario.cluster, *scenario.nccl)
                       : ideal_library(*scenario.cluster);
}

}  // namespace collsim
