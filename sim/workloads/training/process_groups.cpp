#include "sim/workloads/training/process_groups.hpp"

#include <map>
#include <utility>

#include "sim/workloads/training/blocks.hpp"

namespace collsim {
namespace {

/// Makes a group of the workers for whom `first_of` gives the same value.
template <typename FirstOf>
void group_alike(Program& graph, ProcessGroup group, FirstOf first_of) {
  std::map<std::uint32_t, std::uint32_t> groups;
  for (std::uint32_t worker = 0; worker < graph.workers.size(); ++worker) {
    const auto [entry, is_new] = groups.try_emplace(first_of(worker), graph.groups.size());
    if (is_new) graph.groups.emplace_back();
    auto& members = graph.groups[entry->second];
    graph.workers[worker].memberships[std::size_t(group)] = {entry->second, Rank(members.size())};
    members.push_back(worker);
  }
}

void group_pair(Program& graph, std::uint32_t first, ProcessGroup as_first, std::uint32_t second,
                ProcessGroup as_second) {
  const auto group = static_cast<std::uint32_t>(graph.groups.size());
  graph.groups.push_back({first, second});
  graph.workers[first].memberships[std::size_t(as_first)] = {group, 0};
  graph.workers[second].memberships[std::size_t(as_second)] = {group, 1};
}

}  // namespace

void add_process_groups(const Training& training, Program& graph) {
  const Parallelism& ways = training.parallelism;
  const std::uint32_t replica = ways.tensor * ways.context;
  const std::uint32_t stage = replica * ways.data;
  const std::uint32_t workers = stage * ways.pipeline;
  const auto tensor_rank = [&](std::uint32_t worker) { return worker % ways.tensor; };
  const auto expert_rank = [&](std::uint32_t worker) { return worker / replica % ways.expert; };

  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    std::uint32_t program = worker / stage;
    if (training.has_hot_experts()) program = 2 * program + (expert_rank(worker) == 0 ? 1 : 0);
    graph.workers.push_back({program, std::vector<Membership>(process_groups)});
  }

  const auto membership = [&](std::initializer_list<ProcessGroup> alike, auto first_of) {
    for (const ProcessGroup group : alike) {
      if (size_of(group, training) > 1) group_alike(graph, group, first_of);
    }
  };
  const auto first_replica = [&](std::uint32_t worker) {
    return worker / stage * stage + tensor_rank(worker);
  };
  membership({ProcessGroup::tensor, ProcessGroup::tensor_overlapped},
             [&](std::uint32_t worker) { return worker - tensor_rank(worker); });
  membership({ProcessGroup::context}, [&](std::uint32_t worker) {
    return worker / replica * replica + tensor_rank(worker);
  });
  membership({ProcessGroup::expert},
             [&](std::uint32_t worker) { return worker - expert_rank(worker) * replica; });
  membership({ProcessGroup::weights, ProcessGroup::gradients}, first_replica);
  membership(
      {ProcessGroup::expert_weights, ProcessGroup::expert_gradients},
      [&](std::uint32_t worker) { return first_replica(worker) + expert_rank(worker) * replica; });

  if (ways.pipeline == 1) return;
  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    const std::uint32_t next = (worker + stage) % workers;
    group_pair(graph, worker, ProcessGroup::to_next, next, ProcessGroup::from_previous);
    group_pair(graph, next, ProcessGroup::to_previous, worker, ProcessGroup::from_next);
    if (next < worker)
      group_pair(graph, next, ProcessGroup::embedding, worker, ProcessGroup::embedding);
  }
}

}  // namespace collsim
