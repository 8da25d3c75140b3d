#pragma once

#include "sim/engine/meter.hpp"
#include "sim/studies/fleet/hardships.hpp"
#include "sim/studies/fleet/pace.hpp"
#include "sim/studies/fleet/scheduler.hpp"

namespace collsim {

struct SubmittedJob {
  Seconds submit{};
  Seconds work{};  // its time when it is alone, healthy and best placed
  Seconds limit{};
  Demand demand;
  std::uint32_t kind = 0;
};

/// What a job's place means for its speed.
struct Placed {
  double stretch = 1;
  Pace* pace = nullptr;  // none without a workload
};

/// A time in which one job is slower: from `start`, and again each `every`.
struct Spell {
  std::uint32_t job = 0;
  Seconds start{};
  Seconds duration{};
  Seconds every{};  // 0 for once
  double stretch = 1;
};

struct Months {
  const FloorPlan& plan;
  const Hardships& hardships;
  std::vector<SubmittedJob> jobs;  // by submission
  std::function<Placed(const SubmittedJob&, std::span<const Slice>)> place;
  NodeRule rule = NodeRule::tree;
  Backfill backfill = Backfill::conservative;
  /// Of a campaign: each job's nodes, from the start. Its pace has its neighbours in it already.
  std::vector<std::vector<Slice>> pinned;
  std::vector<Spell> spells;
  std::optional<std::uint32_t> awaited;  // whose end is the end; otherwise all
};

struct JobStory {
  Seconds start{};
  Seconds end{};
  std::int64_t gpus = 0;  // that it held
  Ledger ledger;
  ByPart interruptions{};
  std::optional<Seconds> checkpoint_interval;
};

struct MonthsResult {
  std::vector<JobStory> jobs;
  Seconds end{};
  Ledger unheld;  // the time of the GPUs that no job had
  std::int64_t events = 0;
};

/// One history, as the `seed` decides. Throws Unfinished where a job cannot end.
MonthsResult run_months(const Months& months, std::uint64_t seed, Meter meter);

}  // namespace collsim
