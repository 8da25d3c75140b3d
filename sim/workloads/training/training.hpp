#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/runtime/scenario.hpp"
#include "sim/workloads/training/facts.hpp"
#include "sim/workloads/training/gpu_compute.hpp"
#include "sim/workloads/training/pipeline.hpp"
#include "sim/workloads/training/transformer.hpp"

namespace collsim {

enum class Recompute : std::uint8_t { none, selective, full };
enum class Sharding : std::uint8_t { none, zero1, zero2, fsdp };

struct PassTimes {
  Seconds forward{};
  Seconds backward{};
};

/// One step of training, as asked for.
struct Training {
  Transformer model;
  GpuCompute gpu;
  /// Measured: one GPU's compute for a mean layer and one micro-batch, without recomputation.
  std::optional<PassTimes> layer_times;
  DataType type = DataType::bf16;  // of weights and activations, as stored and sent
  DataType gradient_type = DataType::bf16;
  int sequence_length = 0;
  int global_batch = 0;
  int micro_batch = 1;
  Parallelism parallelism;
  int interleave = 1;
  std::vector<int> stage_layers;  // by chunk, in the model's order; empty to share them evenly
  Recompute recompute = Recompute::none;
  bool sequence_parallel = false;
  bool flash_attention = false;
  Sharding sharding = Sharding::none;
  Bytes bucket_size = 25_MiB;
  double expert_imbalance = 1;    // the tokens of an expert group's busiest GPU, over the mean
  bool names_algorithms = false;  // for a library without a tuner

  [[nodiscard]] int micro_batches() const { return global_batch / parallelism.data / micro_batch; }
  /// Of one micro-batch, on one GPU.
  [[nodiscard]] double tokens() const {
    return 1.0 * micro_batch * sequence_length / parallelism.context;
  }
  /// The GPUs that hold the same weights.
  [[nodiscard]] int replicas() const { return parallelism.data * parallelism.context; }
  [[nodiscard]] int expert_replicas() const { return replicas() / parallelism.expert; }
  [[nodiscard]] bool has_hot_experts() const {
    return parallelism.expert > 1 && expert_imbalance > 1;
  }
  /// The tokens that reach the busiest GPU of an expert group, or each other one, over the mean.
  [[nodiscard]] double expert_load(bool hot) const {
    if (!has_hot_experts()) return 1;
    return hot ? expert_imbalance
               : (parallelism.expert - expert_imbalance) / (parallelism.expert - 1);
  }
  [[nodiscard]] Pipeline pipeline() const {
    return {parallelism.pipeline, interleave, micro_batches()};
  }
};

/// The step, on the first of `gpus`: tensor-parallel neighbours first, then context, data and
/// pipeline. Throws InvalidConfig whose key is relative to `training:`.
Job training_job(Training training, std::vector<VertexId> gpus);

}  // namespace collsim
