#include "sim/studies/run/work_limit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/engine/stragglers.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

// What each costs to simulate, in messages on the fast path.
constexpr double messages_an_op = 20;
constexpr double messages_a_pause = 1000;

/// Of calls that run whole, only one of each plan is sure to be simulated.
double fewest_messages(const Plans& plans) {
  double messages = plans.fidelity() == Fidelity::messages ? plans.messages() : 0;
  for (PlanId id = 0; id < plans.initial().size(); ++id)
    messages = std::max(messages, plans.messages(id) * plans.workload().iterations);
  return messages;
}

/// Without jitter, `calls` may simulate ranks with one program and the same faults once.
double fewest_ops(const Cluster& cluster, const Plans& plans, const Stragglers& stragglers) {
  const Roster& roster = plans.roster();
  const auto has_jitter = [](const Cable& cable) { return !cable.spec.jitter.is_zero(); };
  if (plans.fidelity() == Fidelity::messages || std::ranges::any_of(cluster.cables, has_jitter))
    return roster.ops;
  std::set<std::pair<const RankProgram*, std::uint64_t>> seen;
  double ops = 0;
  for (const Roster::PlacedWorker& worker : roster.workers) {
    if (seen.emplace(worker.program, stragglers.signature(worker.gpu)).second)
      ops += worker.program->ops();
  }
  return ops;
}

/// Those during compute that must be looked at one by one.
double fewest_pauses(const Scenario& scenario, const Roster& roster, const Stragglers& stragglers) {
  if (!stragglers.any_pause()) return 0;
  std::map<const RankProgram*, Seconds> work;
  double pauses = 0;
  for (const Roster::PlacedWorker& worker : roster.workers) {
    const auto [known, is_new] = work.try_emplace(worker.program);
    if (is_new) {
      for (const Op& op : worker.program->streams.front()) known->second += op.work;
    }
    pauses += stragglers.irregular_pauses(worker.gpu, known->second * scenario.workload.iterations);
  }
  return pauses;
}

}  // namespace

void check_work(const Scenario& scenario, const Plans& plans, const RunOptions& options) {
  const auto check = [&](const char* key, double count, std::string_view things,
                         double messages_each, std::string_view remedy) {
    if (count * messages_each <= options.max_messages) return;
    throw InvalidConfig{
        key,
        fmt::format("a trial has {:.0f} {}, and the limit is {:.0f}", count, things,
                    options.max_messages / messages_each),
        fmt::format("use {}, or pass --max-messages {:.0f}", remedy, count * messages_each)};
  };
  const Stragglers stragglers{scenario.faults.ranks, scenario.cluster->gpus(), {scenario.seed, 0}};
  check("collective", fewest_messages(plans), "messages", 1, "larger chunks or fewer iterations");
  check("iterations",
        fewest_ops(*scenario.cluster, plans, stragglers) * scenario.workload.iterations,
        "operations", messages_an_op, "fewer iterations or repeats");
  check("faults", fewest_pauses(scenario, plans.roster(), stragglers), "pauses", messages_a_pause,
        "a 'slowdown' in their place");
}

}  // namespace collsim
