#pragma once

#include "sim/runtime/program.hpp"
#include "sim/workloads/training/training.hpp"

namespace collsim {

/// The groups that a GPU sits in, numbered as its memberships are. Those that must run side by side
/// are different groups, even of the same GPUs.
enum class ProcessGroup : std::uint8_t {
  tensor,
  tensor_overlapped,
  context,
  expert,
  expert_tensor,
  expert_near,  // DeepEP's: within an NVLink domain
  expert_far,   // and along a rail
  weights,
  expert_weights,
  gradients,
  expert_gradients,
  shard_copies,  // HSDP's
  expert_shard_copies,
  mirror,  // the two ends that tie embeddings, or two stages of DualPipe
  to_next,
  from_previous,
  to_previous,
  from_next,
  // The same four for DualPipe's other direction.
};
inline constexpr std::size_t hop_groups = 4;
inline constexpr std::size_t process_groups = std::size_t(ProcessGroup::to_next) + 2 * hop_groups;

/// Its members are `size` workers, `stride` apart. Workers count tensor first, then context, data
/// and pipeline.
struct GroupShape {
  std::int64_t stride = 1;
  int size = 1;
};

GroupShape shape_of(ProcessGroup group, const Training& training);
inline int size_of(ProcessGroup group, const Training& training) {
  return shape_of(group, training).size;
}

struct Transfer {
  ProcessGroup group = ProcessGroup::tensor;
  Operation op = Operation::all_reduce;
  double elements = 0;  // as `Collective::count`

  friend auto operator<=>(const Transfer&, const Transfer&) = default;
};

DataType type_of(const Transfer& transfer, const Training& training);

/// By latency and bandwidth, with all groups of its kind at work. It ranks layouts and sizes the
/// cost of overlap; the collective itself is simulated.
Seconds estimated_time(const Transfer& transfer, const Training& training);

/// A stage has a program for each load of its experts, and for each draw of sequence lengths.
struct Variants {
  explicit Variants(const Training& training);
  int loads = 1;
  int draws = 1;
};

/// Adds the workers, each with its program and its groups.
void add_process_groups(const Training& training, Program& graph);

}  // namespace collsim
