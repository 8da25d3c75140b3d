#pragma once

#include "sim/studies/fleet/months.hpp"

namespace collsim {

/// The jobs of one name.
struct JobKind {
  std::string name;
  std::optional<Job> workload;  // on the GPUs of its best place
  std::vector<VertexId> best_gpus;
  std::optional<Seconds>
      step_time;  // at which its durations hold; otherwise that at its best place
};

/// Jobs that come and go on one cluster.
struct Fleet {
  Scenario site;  // without a workload
  std::shared_ptr<const FloorPlan> plan;
  std::vector<JobKind> kinds;
  std::vector<SubmittedJob> jobs;  // by submission
  NodeRule rule = NodeRule::tree;
  Backfill backfill = Backfill::conservative;
  Hardships hardships;
};

/// Of some of a fleet's jobs.
struct FleetFigures {
  std::string name;
  std::int64_t jobs = 0;
  Seconds mean_wait{};
  Seconds p90_wait{};
  Seconds max_wait{};
  Seconds mean_turnaround{};  // from submission to end
  Seconds makespan{};
  Seconds gpu_time{};      // that they held
  double utilization = 0;  // that, as a share of all GPU time
  double goodput = 0;      // the same for their work
  double interruptions = 0;
};

struct FleetResult {
  /// Means over equal parts of the makespan.
  struct Moment {
    double occupancy = 0;
    double queued_jobs = 0;
  };

  FleetFigures all;
  std::vector<FleetFigures> by_name;
  std::vector<FleetFigures> by_size;  // of up to each power of two
  Ledger ledger;                      // of all GPUs
  Seconds gpu_time{};
  std::vector<Moment> timeline;
  double load = 0;  // the GPU time that the jobs held, over all that there was while they arrived

  /// A batch that comes at once is no load.
  [[nodiscard]] bool is_overloaded() const { return load > 1 && load < 100 && all.jobs >= 20; }
};

/// The first `count` GPUs of the slices.
std::vector<VertexId> gpus_in(std::span<const Slice> slices, std::int64_t count,
                              const Cluster& cluster);

FleetResult simulate_fleet(const Fleet& fleet, const JobsTimer& timer, Meter meter);

}  // namespace collsim
