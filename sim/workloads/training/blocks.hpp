#pragma once

#include <vector>

#include "sim/workloads/training/process_groups.hpp"

namespace collsim {

/// Compute, collectives, or both side by side. The next action waits for them all,
struct Action {
  Seconds work{};
  std::vector<Transfer> transfers;
  bool detached = false;  // unless only the block's end does
};

struct Weights {
  double dense = 0;
  double expert = 0;

  [[nodiscard]] double all() const { return dense + expert; }
  Weights& operator+=(const Weights& more) {
    dense += more.dense;
    expert += more.expert;
    return *this;
  }
};

/// What one GPU does with one micro-batch in a layer, the embedding or the output.
struct Block {
  std::vector<Action> forward;
  std::vector<Action> backward;  // with any recomputation
  Seconds for_weights{};         // of the backward pass's work, which a schedule may put off
  Weights weights;
  double kept_bytes = 0;        // from the forward pass to the backward
  double recomputed_bytes = 0;  // held during the backward pass only
  double loss_bytes = 0;
  double buffer_bytes = 0;  // the most that gradients take on their way through it
};

struct Blocks {
  Block embedding;
  std::vector<Block> layers;  // by kind
  Block output;
  Block prediction;  // what a module of multi-token prediction adds to its layer
};

Seconds work_in(std::span<const Action> actions);

/// For the GPU with the busiest experts if `hot`, otherwise for the rest.
Blocks blocks_of(const Training& training, bool hot);

}  // namespace collsim
