#pragma once

#include "sim/workloads/training/stage.hpp"

namespace collsim {

/// What a stage's memory depends on.
struct Holdings {
  Weights weights;
  double largest_unit = 0;  // the most weights that are gathered at one time
  double activation_bytes = 0;
  double loss_bytes = 0;
  double buffer_bytes = 0;
  Bytes context;
};

/// What a GPU holds outside the allocator.
Bytes context_of(const Training& training);

/// Adam keeps 12 bytes a weight, and ZeRO shards those, then the gradients, then the weights
/// (Rajbhandari et al., arXiv:1910.02054, figure 1). The allocator reserves
///
///   those states + (activations + loss + buffers) × (1 + fragmentation)
MemoryUse memory_of(const Training& training, const Holdings& holdings);

/// At its fullest.
MemoryUse memory_of(const Training& training, const Stage& stage);

}  // namespace collsim
