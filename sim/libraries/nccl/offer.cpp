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
  const auto too_few = [](const Island& island) { return island.ranks.size() < 3; };
  if (!call.layout.switched || std::ranges::any_of(call.layout.islands, too_few)) {
    return "it needs three or more ranks on an NVSwitch in every node";
  }
  if (!reduces(collective.op) || nvls_can_reduce(collective)) return std::nullopt;
  return fmt::format("an NVSwitch has no {} of {}", name_of(collective.reduction),
                     name_of(collective.type));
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
    case Operation::all_gather: return {ring, nvls, sharp};
    case Operation::broadcast:
    case Operation::reduce: return {ring};
    default: return {naive};
  }
}

Obstacle obstacle_to(Algorithm algorithm, const Call& call) {
  if (has_flag_protocols(algorithm) || algorithm == Algorithm::naive) return std::nullopt;
  const bool across_nodes = call.layout.nodes() > 1;
  if (algorithm != Algorithm::sharp) {
    if (auto obstacle = obstacle_to_nvls(call)) return obstacle;
  }
  if (algorithm == Algorithm::nvls_tree && !across_nodes) {
    return "all the ranks share NVLink, which is the case for nvls";
  }
  if (algorithm == Algorithm::sharp || (algorithm == Algorithm::nvls && across_nodes)) {
    if (auto obstacle = obstacle_to_sharp(call)) return obstacle;
  }
  if (call.collective.op != Operation::all_reduce && !call.layout.all_are_heads()) {
    return "it needs the same GPUs in every node, at most 32, each with a NIC of its own";
  }
  if (call.settings.protocol.value_or(Protocol::simple) != Protocol::simple) {
    return "it has only the simple protocol";
  }
  return std::nullopt;
}

std::vector<Protocol> protocols_for(Algorithm algorithm, const Call& call) {
  if (!has_flag_protocols(algorithm)) return {Protocol::simple};
  if (call.settings.protocol) return {*call.settings.protocol};
  const TunerTable& tuner = call.settings.gpu.tuner;
  if (tuner.ll128_in_node && (call.layout.nodes() == 1 || tuner.ll128_across_nodes)) {
    return {all_protocols.begin(), all_protocols.end()};
  }
  return {Protocol::ll, Protocol::simple};
}

}  // namespace collsim
