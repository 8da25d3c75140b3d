#include "sim/libraries/nccl/offer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/libraries/algorithms/sharp.hpp"

namespace collsim {
namespace {

using Obstacle = std::optional<std::string>;

// What the switches reduce is from NCCL's include/device.h and the SHARP plugin's sharp_plugin.c.
bool nvls_can_reduce(const Collective& collective) {
  const bool wide_float = collective.type == DataType::fp32 || collective.type == DataType::fp64;
  const bool picks =
      collective.reduction == Reduction::min || collective.reduction == Reduction::max;
  return width_of(collective.type) > 1 &&
         (collective.reduction == Reduction::sum || (picks && !wide_float));
}

Obstacle obstacle_to_sharp(const Call& call) {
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

Obstacle obstacle_to_nvls(const Call& call) {
  const Collective& collective = call.collective;
  if (!call.settings.nvls) return "'library.nvls' is off";
  if (call.settings.gpu.nvls.channels == 0) return "it needs Hopper GPUs or later";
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

Obstacle obstacle_to_pat(const Call& call) {
  if (call.settings.version < 23) return "it needs NCCL 2.23 or later";
  if (call.layout.nodes() > 1 && call.layout.gpus_per_node == 1) return std::nullopt;
  return "it needs several nodes, with one rank in each";
}

Obstacle obstacle_to_rails(Algorithm algorithm, const Call& call) {
  const bool across_nodes = call.layout.nodes() > 1;
  if (algorithm != Algorithm::sharp) {
    if (auto obstacle = obstacle_to_nvls(call)) return obstacle;
  }
  if (algorithm == Algorithm::nvls_tree && !across_nodes) {
    return "all the ranks share NVLink, which is the case for nvls";
  }
  if (needs_sharp(algorithm, call)) {
    if (auto obstacle = obstacle_to_sharp(call)) return obstacle;
  }
  if (call.collective.op == Operation::all_reduce || call.layout.all_are_heads())
    return std::nullopt;
  return "it needs the same GPUs in every node, at most 32, each with a NIC of its own";
}

bool has_flag_protocols(Algorithm algorithm) {
  return algorithm == Algorithm::ring || algorithm == Algorithm::tree;
}

}  // namespace

std::vector<Algorithm> nccl_algorithms(Operation op) {
  using enum Algorithm;
  switch (op) {
    case Operation::all_reduce: return {ring, tree, nvls, nvls_tree, sharp};
    case Operation::reduce_scatter:
    case Operation::all_gather: return {ring, nvls, sharp, pat};
    case Operation::broadcast:
    case Operation::reduce: return {ring};
    default: return {naive};
  }
}

bool needs_sharp(Algorithm algorithm, const Call& call) {
  return algorithm == Algorithm::sharp || (algorithm == Algorithm::nvls && call.layout.nodes() > 1);
}

Obstacle obstacle_to(Algorithm algorithm, const Call& call) {
  if (has_flag_protocols(algorithm) || algorithm == Algorithm::naive) return std::nullopt;
  if (auto obstacle = algorithm == Algorithm::pat ? obstacle_to_pat(call)
                                                  : obstacle_to_rails(algorithm, call)) {
    return obstacle;
  }
  if (protocols_for(algorithm, call).empty()) return "it has only the simple protocol";
  return std::nullopt;
}

std::vector<Protocol> protocols_for(Algorithm algorithm, const Call& call) {
  const TunerTable& tuner = call.settings.gpu.tuner;
  const Selection& selection = call.settings.protocols;
  const bool has_ll128 = selection.covers(call.collective.op) ||
                         (tuner.ll128_in_node && !call.cluster.pcie.joins_gpus &&
                          (call.layout.nodes() == 1 || tuner.ll128_across_nodes));
  std::vector<Protocol> protocols;
  for (const Protocol protocol : all_protocols) {
    const bool exists = protocol == Protocol::simple ||
                        (has_flag_protocols(algorithm) && (protocol == Protocol::ll || has_ll128));
    if (exists && selection.allows(call.collective.op, protocol)) protocols.push_back(protocol);
  }
  return protocols;
}

}  // namespace collsim
