#include "sim/workloads/training/process_groups.hpp"

#include <algorithm>
#include <numeric>

namespace collsim {
namespace {

/// Past this many, replicas repeat each other's draws.
constexpr int most_draws = 32;

void add_groups(Program& graph, ProcessGroup group, GroupShape shape) {
  for (std::uint32_t first = 0; first < graph.workers.size(); ++first) {
    if (first / shape.stride % shape.size != 0) continue;
    const auto number = static_cast<std::uint32_t>(graph.groups.size());
    auto& members = graph.groups.emplace_back();
    for (int member = 0; member < shape.size; ++member) {
      members.push_back(first + member * shape.stride);
      graph.workers[members.back()].memberships[std::size_t(group)] = {number, Rank(member)};
    }
  }
}

void group_pair(Program& graph, std::uint32_t first, std::size_t as_first, std::uint32_t second,
                std::size_t as_second) {
  const auto group = static_cast<std::uint32_t>(graph.groups.size());
  graph.groups.push_back({first, second});
  graph.workers[first].memberships[as_first] = {group, 0};
  graph.workers[second].memberships[as_second] = {group, 1};
}

void add_pipeline_pairs(const Training& training, Program& graph) {
  using enum ProcessGroup;
  const auto workers = static_cast<std::uint32_t>(graph.workers.size());
  const auto stage = static_cast<std::uint32_t>(training.parallelism.stage_gpus());
  const bool is_two_way = training.pipeline().is_two_way();
  const auto hop = [&](std::uint32_t from, std::uint32_t to, std::size_t offset) {
    group_pair(graph, from, std::size_t(to_next) + offset, to, std::size_t(from_previous) + offset);
    group_pair(graph, to, std::size_t(to_previous) + offset, from, std::size_t(from_next) + offset);
  };
  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    const std::uint32_t next = (worker + stage) % workers;
    hop(worker, next, 0);
    if (is_two_way) hop(next, worker, hop_groups);
    const std::uint32_t opposite = workers - stage - worker / stage * stage + worker % stage;
    if (worker < opposite && (is_two_way || worker < stage))
      group_pair(graph, worker, std::size_t(mirror), opposite, std::size_t(mirror));
  }
}

}  // namespace

GroupShape shape_of(ProcessGroup group, const Training& training) {
  using enum ProcessGroup;
  const Parallelism& ways = training.parallelism;
  const std::int64_t split = ways.expert_tensor;
  const bool by_node = training.dispatch == Dispatch::deepep;
  const int near =
      std::gcd(ways.expert, std::max<std::int64_t>(training.fabric.together / split, 1));
  switch (group) {
    case tensor:
    case tensor_overlapped: return {1, ways.tensor};
    case context: return {ways.tensor, ways.context};
    case expert: return {split, ways.expert};
    case expert_tensor: return {1, training.model.has_experts() ? ways.expert_tensor : 1};
    case expert_near: return {split, by_node ? near : 1};
    case expert_far: return {split * near, by_node ? ways.expert / near : 1};
    case weights:
    case gradients: return {ways.tensor, training.shards()};
    case expert_weights:
    case expert_gradients: return {split * ways.expert, training.expert_shards()};
    case shard_copies:
      return {std::int64_t{ways.tensor} * training.shards(),
              training.replicas() / training.shards()};
    case expert_shard_copies:
      return {split * ways.expert * training.expert_shards(),
              training.expert_replicas() / training.expert_shards()};
    default: return {ways.stage_gpus(), std::min(ways.pipeline, 2)};
  }
}

DataType type_of(const Transfer& transfer, const Training& training) {
  const bool of_gradients =
      transfer.group >= ProcessGroup::gradients && transfer.group <= ProcessGroup::mirror;
  return of_gradients ? training.gradient_type : training.type;
}

Seconds estimated_time(const Transfer& transfer, const Training& training) {
  constexpr std::chrono::microseconds start{20};
  constexpr std::chrono::microseconds for_each_domain{8};
  const auto [stride, size] = shape_of(transfer.group, training);
  if (size == 1 || transfer.elements == 0) return {};
  const FabricRates& fabric = training.fabric;
  const double bytes = transfer.elements * width_of(type_of(transfer, training));
  const bool is_direct = transfer.op == Operation::all_to_all || has_root(transfer.op);
  const double around = bytes * bus_factor(transfer.op, size);
  // What each GPU sends out of a part of the fabric that holds `inside` members. A ring leaves
  // once.
  const auto leaving = [&](double inside) {
    if (inside >= size) return 0.0;
    return is_direct ? bytes * (size - inside) / size : around / inside;
  };
  // A group that does not divide a domain's GPUs straddles two somewhere, and the slowest sets the
  // pace.
  const std::int64_t room = std::max<std::int64_t>(fabric.together / stride, 1);
  const double near = room >= size ? std::gcd(room, size) : room;
  const double on_nvlink = is_direct ? bytes * (near - 1) / size : around;
  double seconds = std::max(near > 1 ? on_nvlink / fabric.nvlink.bytes_per_second : 0,
                            leaving(near) / fabric.network.bytes_per_second);
  for (const auto& [gpus, uplink] : fabric.tiers) {
    const double inside = std::max(1.0 * gpus / training.position_of(stride), 1.0);
    // Of a pipeline's stages below one switch, only the last sends upward.
    const bool is_hop = transfer.group >= ProcessGroup::to_next;
    const double sent =
        is_hop && inside < training.parallelism.pipeline ? bytes / 2 / inside : leaving(inside);
    seconds = std::max(seconds, sent / uplink.bytes_per_second);
  }
  return start + Seconds{for_each_domain} * (size / near - 1) + Seconds{seconds};
}

Variants::Variants(const Training& training)
    : loads{training.has_hot_experts() ? 2 : 1},
      draws{training.sequence_spread > 0 ? std::min(training.parallelism.data, most_draws) : 1} {}

void add_process_groups(const Training& training, Program& graph) {
  const Parallelism& ways = training.parallelism;
  const Variants variants{training};
  for (std::int64_t worker = 0; worker < ways.gpus(); ++worker) {
    const std::int64_t draw = worker / ways.tensor / ways.context % ways.data % variants.draws;
    const bool hot = variants.loads > 1 && worker / ways.expert_tensor % ways.expert == 0;
    const std::int64_t program =
        (worker / ways.stage_gpus() * variants.loads + (hot ? 1 : 0)) * variants.draws + draw;
    graph.workers.push_back(
        {static_cast<std::uint32_t>(program), std::vector<Membership>(process_groups)});
  }
  for (std::size_t number = 0; number < std::size_t(ProcessGroup::mirror); ++number) {
    const auto group = static_cast<ProcessGroup>(number);
    if (size_of(group, training) > 1) add_groups(graph, group, shape_of(group, training));
  }
  if (ways.pipeline > 1) add_pipeline_pairs(training, graph);
}

}  // namespace collsim
