#include "sim/runtime/roster.hpp"

#include <map>
#include <ranges>
#include <tuple>
#include <utility>

namespace collsim {
namespace {

/// By membership and communication, without the group and the job.
using ProgramUses = std::map<std::pair<std::uint32_t, std::uint32_t>, Roster::Use>;

ProgramUses uses_in(const RankProgram& program) {
  ProgramUses uses;
  for (const Op& op : std::views::join(program.streams)) {
    if (op.communication == Op::computes) continue;
    const Roster::Use first{.communication = op.communication, .label = op.label};
    ++uses.try_emplace({op.membership, op.communication}, first).first->second.calls;
  }
  return uses;
}

}  // namespace

Roster::Roster(const Workload& workload) {
  constexpr std::uint32_t nobody = ~0U;
  std::vector<std::tuple<std::uint32_t, Rank, Member>> joined;
  std::vector<std::uint32_t> first_caller;  // by group
  for (std::uint32_t job = 0; job < workload.jobs.size(); ++job) {
    const Program& program = *workload.jobs[job].program;
    std::vector<ProgramUses> by_program;
    by_program.reserve(program.programs.size());
    for (const RankProgram& one : program.programs) by_program.push_back(uses_in(one));
    const auto first_group = static_cast<std::uint32_t>(first_caller.size());
    first_caller.resize(first_group + program.groups.size(), nobody);
    for (std::size_t own = 0; own < program.workers.size(); ++own) {
      const Worker& worker = program.workers[own];
      const auto number = static_cast<std::uint32_t>(workers.size());
      workers.push_back(
          {workload.jobs[job].gpus[own], job, &program.programs[worker.program], worker.start});
      ops += workers.back().program->ops();
      std::uint32_t latest = nobody;
      for (auto [key, use] : by_program[worker.program]) {
        const auto [group, member] = worker.memberships[key.first];
        use.group = first_group + group;
        use.job = job;
        if (std::exchange(latest, key.first) != key.first)
          joined.emplace_back(use.group, member, Member{number, latest});
        if (first_caller[use.group] == nobody) first_caller[use.group] = number;
        if (first_caller[use.group] == number) uses.push_back(use);
      }
    }
  }
  members = Jagged<Member>::filed(first_caller.size(), [&](const auto& file) {
    for (const auto& [group, position, member] : joined) file(group, member);
  });
  for (const auto& [group, position, member] : joined) members[group][position] = member;
}

}  // namespace collsim
