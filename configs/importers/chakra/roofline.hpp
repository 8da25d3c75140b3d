#pragma once

#include <span>

#include "configs/importers/chakra/chakra_file.hpp"
#include "sim/workloads/training/gpu_compute.hpp"

namespace collsim {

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
