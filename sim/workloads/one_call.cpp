#include "sim/workloads/one_call.hpp"

#include <numeric>
#include <utility>

namespace collsim {
namespace {

Program one_call(std::string_view label, Communication communication, std::size_t workers) {
  Program program{.communications = {std::move(communication)}};
  program.programs.emplace_back().add(0, {.communication = 0, .label = program.label(label)});
  program.workers.resize(workers);
  std::vector<std::uint32_t> all(workers);
  std::iota(all.begin(), all.end(), 0);
  program.add_group(std::move(all));
  return program;
}

Job job_of(Program program, std::vector<VertexId> gpus) {
  return {.program = std::make_shared<const Program>(std::move(program)), .gpus = std::move(gpus)};
}

template <class Kind>
const Kind* only_call(const Workload& workload) {
  if (!workload.is_one_call()) return nullptr;
  return std::get_if<Kind>(&workload.jobs.front().program->communications.front());
}

}  // namespace

Workload workload_of(Collective collective) {
  std::vector<VertexId> gpus = std::exchange(collective.ranks, {});
  const std::int64_t iterations = std::exchange(collective.iterations, 1);
  Program program = one_call(name_of(collective.op), collective, gpus.size());
  return {{job_of(std::move(program), std::move(gpus))}, iterations};
}

// Each end of each flow is a worker, so each flow starts and ends on its own.
Workload workload_of(const std::vector<Flow>& flows) {
  Program program = one_call("flow", flows, 2 * flows.size());
  std::vector<VertexId> gpus;
  for (const Flow& flow : flows) {
    for (const VertexId end : {flow.from, flow.to}) {
      program.workers[gpus.size()].start = flow.start;
      gpus.push_back(end);
    }
  }
  return {{job_of(std::move(program), std::move(gpus))}};
}

std::optional<Collective> lone_collective(const Workload& workload) {
  const auto* only = only_call<Collective>(workload);
  if (only == nullptr) return std::nullopt;
  Collective collective = *only;
  const Job& job = workload.jobs.front();
  for (const std::uint32_t worker : job.program->groups.front())
    collective.ranks.push_back(job.gpus[worker]);
  collective.iterations = workload.iterations;
  return collective;
}

const std::vector<Flow>* flows_of(const Workload& workload) {
  return only_call<std::vector<Flow>>(workload);
}

}  // namespace collsim
