#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/engine/faults.hpp"
#include "sim/libraries/library.hpp"
#include "sim/runtime/program.hpp"

namespace collsim {

struct Campaign;
struct NcclSettings;
struct TraceFacts;
struct TrainingFacts;

struct Job {
  std::string name;
  std::shared_ptr<const Program> program;
  std::vector<VertexId> gpus;                     // by worker
  std::shared_ptr<const TrainingFacts> training;  // if it is a training step
  std::shared_ptr<const TraceFacts> traced;       // if it replays a trace
  int recorded_steps = 0;                         // if it is a table of operations
};

/// Jobs that share a fabric.
struct Workload {
  std::vector<Job> jobs;
  std::int64_t iterations = 1;

  /// By worker, job after job.
  [[nodiscard]] std::vector<VertexId> gpus() const;
  [[nodiscard]] bool is_one_call() const {
    return jobs.size() == 1 && jobs.front().program->is_one_call();
  }
};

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
  std::shared_ptr<const Campaign> campaign;
};

/// What the scenario has that only `messages` can time: its key, or nothing.
std::optional<std::string> key_that_needs_messages(const Scenario& scenario);

/// It refers to the scenario's cluster and settings.
std::unique_ptr<Library> library_of(const Scenario& scenario);

inline std::string_view library_name(const Scenario& scenario) {
  return scenario.nccl ? "nccl" : "ideal";
}

}  // namespace collsim
