#include "sim/libraries/nccl/algorithms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/libraries/algorithms/pat.hpp"
#include "sim/libraries/algorithms/sharp.hpp"
#include "sim/libraries/nccl/channels.hpp"

namespace collsim {
namespace {

// What the switches reduce is from NCCL's include/device.h and the SHARP plugin's sharp_plugin.c.
bool nvls_can_reduce(const Collective& collective) {
  const bool wide_float = collective.type == DataType::fp32 || collective.type == DataType::fp64;
  const bool picks =
      collective.reduction == Reduction::min || collective.reduction == Reduction::max;
  return width_of(collective.type) > 1 &&
         (collective.reduction == Reduction::sum || (picks && !wide_float));
}

Obstacle obstacle_to_switches(const Call& call) {
  if (call.layout.nodes() == 1) return "all the ranks share NVLink, and SHARP works between nodes";
  if (std::ranges::none_of(call.cluster.vertices, &Vertex::reduces)) {
    return "between nodes it needs switches that reduce, as under 'sharp: true'";
  }
  if (call.settings.sharp == false) return "'library.sharp' is off";
  SharpSpec sharp = call.cluster.sharp;
  if (sharp.types.empty()) {
    sharp.types = {"fp16",  "bf16",  "fp32",   "fp64",  "int8",
                   "uint8", "int32", "uint32", "int64", "uint64"};
  }
  if (sharp.reductions.empty()) sharp.reductions = {"sum", "min", "max", "mean"};
  return beyond_the_switches(sharp, call.collective);
}

Obstacle obstacle_to_nvswitch(const Call& call) {
  const Collective& collective = call.collective;
  if (!call.settings.nvls) return "'library.nvls' is off";
  if (call.settings.gpu.nvls.channels == 0) return "it needs Hopper GPUs or later";
  if (collective.op != Operation::all_reduce && call.settings.version < 19)
    return "it needs NCCL 2.19 or later";
  const std::size_t fewest = call.settings.version >= 28 ? 2 : 3;
  const auto too_few = [&](const Island& island) { return island.ranks.size() < fewest; };
  if (!call.layout.switched || call.cluster.pcie.joins_gpus ||
      std::ranges::any_of(call.layout.islands, too_few)) {
    return fmt::format("it needs {} or more ranks on an NVSwitch in every node", fewest);
  }
  if (!reduces(collective.op) || nvls_can_reduce(collective)) return std::nullopt;
  return fmt::format("an NVSwitch has no {} of {}", name_of(collective.reduction),
                     name_of(collective.type));
}

Obstacle obstacle_to_rails(const Call& call) {
  if (call.collective.op == Operation::all_reduce || call.layout.all_are_heads())
    return std::nullopt;
  return "it needs the same GPUs in every node, at most 32, each with a NIC of its own";
}

Obstacle no_obstacle(const Call& /*call*/) { return std::nullopt; }

Obstacle obstacle_to_sharp(const Call& call) {
  if (auto obstacle = obstacle_to_switches(call)) return obstacle;
  return obstacle_to_rails(call);
}

Obstacle obstacle_to_nvls(const Call& call) {
  if (auto obstacle = obstacle_to_nvswitch(call)) return obstacle;
  return call.layout.nodes() > 1 ? obstacle_to_sharp(call) : obstacle_to_rails(call);
}

Obstacle obstacle_to_nvls_tree(const Call& call) {
  if (auto obstacle = obstacle_to_nvswitch(call)) return obstacle;
  if (call.layout.nodes() > 1) return std::nullopt;
  return "all the ranks share NVLink, which is the case for nvls";
}

Obstacle obstacle_to_pat(const Call& call) {
  if (call.settings.version < 23) return "it needs NCCL 2.23 or later";
  if (reduces(call.collective.op) && call.collective.reduction == Reduction::mean)
    return "it does not take a mean";
  if (call.layout.nodes() > 1 && call.layout.gpus_per_node == 1) return std::nullopt;
  if (call.layout.nodes() > 1 && call.settings.version >= 31)
    return "its form for several ranks in a node, over NVLS, is not modelled";
  return "it needs several nodes, with one rank in each";
}

bool always_weighed(const Call& /*call*/) { return true; }
bool sharp_is_on(const Call& call) {
  return call.settings.sharp.value_or(call.cluster.sharp.by_default);
}
bool weighs_nvls(const Call& call) { return call.layout.nodes() == 1 || sharp_is_on(call); }
bool weighs_pat(const Call& call) { return call.settings.gpu.tuner.pat; }

bool weighs_sharp(const Call& call) {
  constexpr std::size_t most_gpus_a_node = 8;
  const std::size_t gpus = call.layout.gpus_per_node;
  return sharp_is_on(call) && (gpus == 1 || (call.layout.switched && gpus <= most_gpus_a_node));
}

template <Algorithm Name>
void rail_channels(ScheduleBuilder& builder, Protocol /*protocol*/, Chunking chunking,
                   const Call& call) {
  on_rails(builder, Name, chunking, call);
}

void pat_channels(ScheduleBuilder& builder, Protocol /*protocol*/, Chunking /*chunking*/,
                  const Call& call) {
  Channel channel{builder, {}};
  parallel_aggregated_trees(channel, call.collective);
}

/// Of equal estimates, the first wins.
std::span<const NcclAlgorithm> all_nccl_algorithms() {
  using enum Algorithm;
  using enum Operation;
  // clang-format off
  static const std::vector<NcclAlgorithm> table{
      {ring, {all_reduce, reduce_scatter, all_gather, broadcast, reduce}, true,
       no_obstacle, always_weighed, ring_estimate, ring_chunks, ring_channels, ring_costs},
      {tree, {all_reduce}, true,
       no_obstacle, always_weighed, tree_estimate, tree_chunks, tree_channels, tree_costs},
      {nvls, {all_reduce, reduce_scatter, all_gather}, false,
       obstacle_to_nvls, weighs_nvls, nvls_estimate, nvls_chunks, rail_channels<nvls>, nvls_costs},
      {nvls_tree, {all_reduce}, false,
       obstacle_to_nvls_tree, always_weighed, nvls_tree_estimate, nvls_tree_chunks,
       rail_channels<nvls_tree>, nvls_tree_costs},
      {sharp, {all_reduce, reduce_scatter, all_gather}, false,
       obstacle_to_sharp, weighs_sharp, sharp_estimate, sharp_chunks, rail_channels<sharp>,
       sharp_costs},
      {pat, {reduce_scatter, all_gather}, false,
       obstacle_to_pat, weighs_pat, pat_estimate, pat_chunks, pat_channels, pat_costs},
  };
  // clang-format on
  return table;
}

}  // namespace

const NcclAlgorithm& nccl_algorithm(Algorithm name) {
  return *std::ranges::find(all_nccl_algorithms(), name, &NcclAlgorithm::name);
}

std::vector<Algorithm> nccl_algorithms(Operation op) {
  std::vector<Algorithm> names;
  for (const NcclAlgorithm& algorithm : all_nccl_algorithms()) {
    if (std::ranges::count(algorithm.operations, op) > 0) names.push_back(algorithm.name);
  }
  return names.empty() ? std::vector{Algorithm::naive} : names;
}

std::vector<Protocol> NcclAlgorithm::protocols(const Call& call) const {
  const TunerTable& tuner = call.settings.gpu.tuner;
  const Selection& selection = call.settings.protocols;
  const bool has_ll128 =
      selection.covers(call.collective.op) ||
      (!call.cluster.pcie.joins_gpus &&
       (call.layout.nodes() == 1 ? tuner.ll128_in_node : tuner.ll128_across_nodes));
  std::vector<Protocol> usable;
  for (const Protocol protocol : all_protocols) {
    const bool exists = protocol == Protocol::simple ||
                        (has_flag_protocols && (protocol == Protocol::ll || has_ll128));
    if (exists && selection.allows(call.collective.op, protocol)) usable.push_back(protocol);
  }
  return usable;
}

}  // namespace collsim
