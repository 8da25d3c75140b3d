#pragma once

#include <optional>
#include <vector>

#include "sim/workloads/training/training.hpp"

namespace collsim {

/// The groups that a GPU sits in, numbered as its memberships are. Those that must run side by side
/// are different groups, even of the same GPUs.
enum class ProcessGroup : std::uint8_t {
  tensor,
  tensor_overlapped,
  context,
  expert,
  embedding,
  weights,
  expert_weights,
  gradients,
  expert_gradients,
  to_next,
  from_previous,
  to_previous,
  from_next,
};
inline constexpr std::size_t process_groups = 13;

/// How many GPUs it has.
int size_of(ProcessGroup group, const Training& training);

struct Transfer {
  ProcessGroup group = ProcessGroup::tensor;
  Operation op = Operation::all_reduce;
  double elements = 0;  // as `Collective::count`

  friend auto operator<=>(const Transfer&, const Transfer&) = default;
};

/// Compute, a collective, or both side by side.
struct Action {
  Seconds work{};
  std::optional<Transfer> transfer;
};

struct Weights {
  double dense = 0;
  double expert = 0;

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
  Weights weights;
  double kept_bytes = 0;        // from the forward pass to the backward
  double recomputed_bytes = 0;  // held during the backward pass only
};

struct Blocks {
  Block embedding;
  Block dense_layer;
  Block expert_layer;
  Block output;
};

/// For the GPU with the busiest experts if `hot`, otherwise for the rest.
Blocks blocks_of(const Training& training, bool hot);

}  // namespace collsim
