#pragma once

#include <span>

#include "configs/importers/chakra/chakra_file.hpp"
#include "sim/runtime/program.hpp"
#include "sim/workloads/trace_facts.hpp"
#include "sim/workloads/training/gpu_compute.hpp"

namespace collsim {

struct TracedProgram {
  Program graph;
  TraceFacts facts;
};

/// `files` has one for each of the `ranks`; or just one, that of `lone_rank`, which all follow.
/// Throws BadInput where the ranks' calls do not match.
TracedProgram program_from_traces(std::span<const ChakraFile> files, Rank ranks,
                                  Rank lone_rank = 0);

/// Gives sends and receives the peers that PyTorch's converted traces leave out: the one that the
/// launching call names, or the other rank of a group of two. `files` are by rank. Two ranks that
/// would then differ in their counts of messages, as where one kernel serves many, get none.
void infer_peers(std::span<ChakraFile> files);

/// Gives a duration to each GPU compute node that only counts its operations or bytes, as
/// ASTRA-sim's generators write them. Returns whether there was any.
inline bool time_by_roofline(std::span<ChakraFile> files, const GpuCompute& gpu) {
  bool any = false;
  for (ChakraFile& file : files) {
    for (ChakraNode& node : file.nodes) {
      if (!node.lacks_duration() || node.on_cpu) continue;
      node.duration = gpu.kernel(node.operations.value_or(0), gpu.peak_flops_per_s,
                                 node.tensor_size.value_or(0));
      any = true;
    }
  }
  return any;
}

}  // namespace collsim
