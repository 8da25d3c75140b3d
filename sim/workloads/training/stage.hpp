#pragma once

#include <vector>

#include "sim/workloads/training/blocks.hpp"

namespace collsim {

/// Neighbouring blocks whose weights are gathered, and whose gradients are reduced, together.
struct Bucket {
  std::vector<const Block*> blocks;
  Weights weights;
};

using Chunk = std::vector<Bucket>;

/// What one GPU of a pipeline stage holds, and the order in which it works.
struct Stage {
  int number = 0;
  std::vector<Chunk> chunks;
  std::vector<Pass> passes;
  Weights weights;
};

/// It points into `blocks`.
Stage stage_of(const Training& training, const Blocks& blocks, int number);

/// How many of `weights` one GPU updates.
double optimized_share(const Training& training, const Weights& weights);

Seconds optimizer_time(const Training& training, const Weights& weights);

}  // namespace collsim
