#include "sim/runtime/plans.hpp"

#include <map>

namespace collsim {
namespace {

/// How often a program joins each collective, by membership and collective.
using Uses = std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t>;

Uses uses_in(const RankProgram& program, const Program& graph) {
  Uses uses;
  for (const auto& stream : program.streams) {
    for (const Op& step : stream) {
      if (step.communication == Op::computes || !graph.communications[step.communication]) continue;
      ++uses[{step.membership, step.communication}];
    }
  }
  return uses;
}

}  // namespace

Plans::Plans(const Jobs& jobs, const Planner& planner) {
  for (const Job& job : jobs.jobs) add_job(job, planner);
}

void Plans::add_job(const Job& job, const Planner& planner) {
  const Program& graph = *job.graph;
  std::vector<Uses> uses;
  uses.reserve(graph.programs.size());
  for (const RankProgram& program : graph.programs) uses.push_back(uses_in(program, graph));

  auto& known = by_job_.emplace_back();
  std::unordered_map<std::uint32_t, std::size_t> first_of;
  for (const Worker& worker : graph.workers) {
    for (const auto& [use, count] : uses[worker.program]) {
      const auto [membership, communication] = use;
      const std::uint32_t group = worker.memberships[membership].group;
      if (!known.try_emplace(key(group, communication), plans_.size()).second) continue;
      const auto [first, is_first] = first_of.try_emplace(communication, plans_.size());
      Plan plan{.collective = *graph.communications[communication],
                .uses = count,
                .first_of_kind = is_first};
      for (const std::uint32_t member : graph.groups[group]) {
        plan.collective.ranks.push_back(job.gpus[member]);
      }
      plan.schedule = planner(plan.collective, is_first ? nullptr : &plans_[first->second]);
      messages_ += 1.0 * plan.schedule.messages() * count;
      plans_.push_back(std::move(plan));
    }
  }
}

}  // namespace collsim
