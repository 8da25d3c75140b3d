#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "sim/engine/faults.hpp"
#include "sim/runtime/program.hpp"
#include "sim/schedule/collective.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// Raw traffic between two different GPUs, on a connection of its own.
struct Flow {
  VertexId from = 0;
  VertexId to = 0;
  Bytes size;
  Duration start{};
};

using Workload = std::variant<Collective, std::vector<Flow>, Jobs>;

inline std::int64_t iterations_of(const Workload& workload) {
  if (const auto* jobs = std::get_if<Jobs>(&workload)) return jobs->iterations;
  const auto* collective = std::get_if<Collective>(&workload);
  return collective == nullptr ? 1 : collective->iterations;
}

/// The GPU of each rank, of each flow's ends, or of each job's workers, job after job.
std::vector<VertexId> gpus_of(const Workload& workload);

struct NcclSettings;

/// Everything that decides a result.
struct Scenario {
  std::shared_ptr<const Cluster> cluster;
  std::shared_ptr<const NcclSettings> nccl;  // none under `library: ideal`
  Workload workload;
  Faults faults;
  std::uint64_t seed = 1;
  std::int64_t trials = 1;
  /// For what-ifs: each message crosses these as if it were alone.
  std::vector<LinkId> unshared_links;
};

inline std::string_view library_name(const Scenario& scenario) {
  return scenario.nccl ? "nccl" : "ideal";
}

}  // namespace collsim
