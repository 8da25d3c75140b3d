#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/libraries/nccl/error_ranges.hpp"
#include "sim/workloads/training/pipeline.hpp"
#include "topologies/units.hpp"

namespace collsim {

/// How many ways the work is cut. The first four multiply to the GPUs, and the last two cut the
/// GPUs of a stage again, for its experts.
struct Parallelism {
  int tensor = 1;
  int context = 1;
  int pipeline = 1;
  int data = 1;
  int expert = 1;
  int expert_tensor = 1;

  [[nodiscard]] std::int64_t stage_gpus() const { return std::int64_t{tensor} * context * data; }
  [[nodiscard]] std::int64_t gpus() const { return stage_gpus() * pipeline; }
};

enum class Recompute : std::uint8_t { none, selective, full };
enum class Sharding : std::uint8_t { none, zero1, zero2, fsdp, hsdp };
inline constexpr auto recompute_names =
    std::to_array<std::string_view>({"none", "selective", "full"});
inline constexpr auto sharding_names =
    std::to_array<std::string_view>({"none", "zero1", "zero2", "fsdp", "hsdp"});

/// All that `auto` chooses.
struct TrainingLayout {
  Parallelism parallelism;
  int interleave = 1;
  int micro_batch = 1;
  Recompute recompute = Recompute::none;
  Sharding sharding = Sharding::none;

  /// As numbers, but for the replicas, which follow from the rest.
  [[nodiscard]] std::array<int, 9> choices() const {
    const auto& [tensor, context, pipeline, data, expert, expert_tensor] = parallelism;
    return {tensor,
            context,
            pipeline,
            expert,
            expert_tensor == tensor ? 0 : expert_tensor,
            interleave,
            micro_batch,
            int(recompute),
            int(sharding)};
  }
};

/// The operations of one pass on a GPU's first stream.
struct PassSpan {
  Pass pass;
  int slot = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct LayoutSearch;

/// A layout that `auto` simulated.
struct TriedLayout {
  TrainingLayout layout;
  Seconds step{};
  std::string loses_by;  // what costs it the most beside the fastest; empty for that one
};

/// Of one GPU, at its fullest.
struct MemoryUse {
  /// A job that leaves less than this share free fits only narrowly.
  static constexpr double margin = 0.05;

  Bytes weights;
  Bytes gradients;
  Bytes optimizer;
  Bytes activations;
  Bytes loss;     // the logits, with their copies and gradients
  Bytes buffers;  // what a backward pass holds for a moment
  Bytes slack;    // reserved by the allocator, and not in use
  Bytes context;  // outside the allocator: the driver's, the libraries' and NCCL's
  Bytes capacity;

  [[nodiscard]] Bytes reserved() const {
    return weights + gradients + optimizer + activations + loss + buffers + slack;
  }
  [[nodiscard]] Bytes needed() const { return reserved() + context; }
  /// By the allocator.
  [[nodiscard]] Bytes usable() const { return {capacity.count - context.count}; }
  [[nodiscard]] bool fits() const { return needed() <= capacity; }
  [[nodiscard]] bool fits_well() const { return needed().count <= (1 - margin) * capacity.count; }
  [[nodiscard]] bool fits_narrowly() const { return fits() && !fits_well(); }
};

/// The label of a training step's sends between stages. To wait under it is the bubble.
inline constexpr std::string_view pipeline_label = "pipeline";

/// What is known of a training step before it is simulated.
struct TrainingFacts {
  std::string model;  // the preset's name, if it is one
  std::int64_t parameters = 0;
  Parallelism parallelism;
  std::int64_t micro_batches = 0;  // through each pipeline
  std::int64_t tokens_per_step = 0;
  double model_flops_per_step = 0;  // of all GPUs, without recomputation
  double peak_flops_per_s = 0;      // of one GPU, in the step's type
  MemoryUse memory;                 // of the fullest GPU
  TrainingLayout layout;
  ErrorRange range;
  ErrorRange range_at_a_site;                 // what is left of it between the jobs of one site
  std::vector<std::vector<PassSpan>> passes;  // by rank program
  std::string straddling;  // the kind of group that fits an NVLink domain and lies in several
  std::shared_ptr<const LayoutSearch> search;  // while `auto` has only estimated
  std::vector<TriedLayout> tried;              // fastest first, once it has simulated

  [[nodiscard]] double tokens_per_s(Seconds step) const { return tokens_per_step / step.count(); }
  [[nodiscard]] double model_flops_per_gpu_per_s(Seconds step) const {
    return model_flops_per_step / parallelism.gpus() / step.count();
  }
};

}  // namespace collsim
