#include "sim/training/seating.hpp"

#include <map>
#include <utility>

#include "sim/training/blocks.hpp"

namespace collsim {
namespace {

/// Makes a group of the workers for whom `first_of` gives the same value.
template <typename FirstOf>
void seat_alike(StepGraph& graph, Circle circle, FirstOf first_of) {
  std::map<std::uint32_t, std::uint32_t> groups;
  for (std::uint32_t worker = 0; worker < graph.workers.size(); ++worker) {
    const auto [entry, is_new] = groups.try_emplace(first_of(worker), graph.groups.size());
    if (is_new) graph.groups.emplace_back();
    auto& members = graph.groups[entry->second];
    graph.workers[worker].seats[std::size_t(circle)] = {entry->second, Rank(members.size())};
    members.push_back(worker);
  }
}

void seat_pair(StepGraph& graph, std::uint32_t first, Circle as_first, std::uint32_t second,
               Circle as_second) {
  const auto group = static_cast<std::uint32_t>(graph.groups.size());
  graph.groups.push_back({first, second});
  graph.workers[first].seats[std::size_t(as_first)] = {group, 0};
  graph.workers[second].seats[std::size_t(as_second)] = {group, 1};
}

}  // namespace

void seat_workers(const Training& training, StepGraph& graph) {
  const Parallelism& ways = training.parallelism;
  const std::uint32_t replica = ways.tensor * ways.context;
  const std::uint32_t stage = replica * ways.data;
  const std::uint32_t workers = stage * ways.pipeline;
  const auto tensor_rank = [&](std::uint32_t worker) { return worker % ways.tensor; };
  const auto expert_rank = [&](std::uint32_t worker) { return worker / replica % ways.expert; };

  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    std::uint32_t program = worker / stage;
    if (training.has_hot_experts()) program = 2 * program + (expert_rank(worker) == 0 ? 1 : 0);
    graph.workers.push_back({program, std::vector<Seat>(circles)});
  }

  const auto seat = [&](std::initializer_list<Circle> alike, auto first_of) {
    for (const Circle circle : alike) {
      if (size_of(circle, training) > 1) seat_alike(graph, circle, first_of);
    }
  };
  const auto first_replica = [&](std::uint32_t worker) {
    return worker / stage * stage + tensor_rank(worker);
  };
  seat({Circle::tensor, Circle::tensor_overlapped},
       [&](std::uint32_t worker) { return worker - tensor_rank(worker); });
  seat({Circle::context},
       [&](std::uint32_t worker) { return worker / replica * replica + tensor_rank(worker); });
  seat({Circle::expert},
       [&](std::uint32_t worker) { return worker - expert_rank(worker) * replica; });
  seat({Circle::weights, Circle::gradients}, first_replica);
  seat({Circle::expert_weights, Circle::expert_gradients},
       [&](std::uint32_t worker) { return first_replica(worker) + expert_rank(worker) * replica; });

  if (ways.pipeline == 1) return;
  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    const std::uint32_t next = (worker + stage) % workers;
    seat_pair(graph, worker, Circle::to_next, next, Circle::from_previous);
    seat_pair(graph, next, Circle::to_previous, worker, Circle::from_next);
    if (next < worker) seat_pair(graph, next, Circle::embedding, worker, Circle::embedding);
  }
}

}  // namespace collsim
