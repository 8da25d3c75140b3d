#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "sim/runtime/scenario.hpp"
#include "sim/workloads/training/facts.hpp"
#include "sim/workloads/training/framework.hpp"
#include "sim/workloads/training/gpu_compute.hpp"
#include "sim/workloads/training/pipeline.hpp"
#include "sim/workloads/training/transformer.hpp"
#include "topologies/units.hpp"

namespace collsim {

enum class Axis : std::uint8_t { tensor, context, data, pipeline };
enum class Dispatch : std::uint8_t { all_to_all, deepep };

struct PassTimes {
  Seconds forward{};
  Seconds backward{};
};

/// As much of the cluster as an estimate of a collective's time needs.
struct FabricRates {
  /// A level of switches.
  struct Tier {
    std::int64_t gpus = 1;  // of the job's, which reach each other without going above it
    Bandwidth uplink;       // for each of them
  };

  std::vector<Tier> tiers;
  Bandwidth nvlink = unlimited;   // of one GPU
  Bandwidth network = unlimited;  // the same
  std::int64_t together = 1;      // neighbouring workers in each NVLink domain
  int sites = 1;
  Bandwidth between_sites = unlimited;
};

/// One step of training, as asked for.
struct Training : TrainingLayout {
  Transformer model;
  GpuCompute gpu;
  Framework framework;
  FabricRates fabric;
  ErrorRange range;
  ErrorRange range_at_a_site;
  double compute_factor = 1;  // on all that is modelled
  /// Measured: one GPU's compute for a mean layer and one micro-batch, without recomputation.
  std::optional<PassTimes> layer_times;
  std::vector<PassTimes> stage_times;  // the same for each whole chunk, with its recomputation
  std::optional<Seconds> optimizer_time;
  double sequence_spread = 0;  // the standard deviation of micro-batches' work, over its mean
  std::uint64_t seed = 1;
  bool multiplies_in_fp8 = false;
  DataType type = DataType::bf16;  // of weights and activations, as stored and sent
  DataType gradient_type = DataType::bf16;
  int sequence_length = 0;
  int global_batch = 0;
  PipelineSchedule schedule = PipelineSchedule::one_f_one_b;
  std::array<Axis, 4> order{Axis::tensor, Axis::context, Axis::data, Axis::pipeline};
  std::vector<int> stage_layers;  // by chunk, in the model's order; empty to share them evenly

  bool sequence_parallel = false;
  bool flash_attention = false;
  bool ring_attention = false;
  bool overlaps_tensor = false;
  bool overlaps_experts = false;
  bool overlaps_data = true;
  bool overlaps_pipeline = false;
  Dispatch dispatch = Dispatch::all_to_all;
  std::optional<int> shard_size;
  Bytes bucket_size = 25_MiB;
  double expert_imbalance = 1;  // the tokens of an expert group's busiest GPU, over the mean
  std::optional<double> expert_capacity;  // what each expert is cut or padded to, likewise
  bool names_algorithms = false;          // for a library without a tuner

  [[nodiscard]] int micro_batches() const { return global_batch / parallelism.data / micro_batch; }
  /// Of one micro-batch, on one GPU.
  [[nodiscard]] double tokens() const {
    return 1.0 * micro_batch * sequence_length / parallelism.context;
  }
  /// The GPUs that hold the same weights.
  [[nodiscard]] int replicas() const { return parallelism.data * parallelism.context; }
  [[nodiscard]] int expert_replicas() const {
    return static_cast<int>(parallelism.stage_gpus() / parallelism.expert /
                            parallelism.expert_tensor);
  }

  /// Among how many of them the weights are sharded. HSDP's default is those on one NVLink.
  [[nodiscard]] int shards() const {
    if (sharding != Sharding::hsdp) return replicas();
    const auto near =
        static_cast<int>(std::max<std::int64_t>(fabric.together / parallelism.tensor, 1));
    return std::gcd(replicas(), shard_size.value_or(near));
  }
  [[nodiscard]] int expert_shards() const {
    return sharding == Sharding::hsdp ? std::gcd(expert_replicas(), shards()) : expert_replicas();
  }
  [[nodiscard]] bool uses_fsdp2() const { return framework.fsdp2 && sharding >= Sharding::fsdp; }
  /// Whether sharded weights are gathered once, and kept whole with their gradients for the step.
  [[nodiscard]] bool keeps_stages_whole() const { return uses_fsdp2() && parallelism.pipeline > 1; }
  /// Whether gradients are reduced in every round of micro-batches.
  [[nodiscard]] bool shards_gradients() const {
    return sharding >= Sharding::zero2 && !keeps_stages_whole();
  }
  /// Whether weights are gathered in every round.
  [[nodiscard]] bool shards_weights() const {
    return sharding >= Sharding::fsdp && !keeps_stages_whole();
  }
  /// The elements that one GPU sends to the next stage, for one micro-batch.
  [[nodiscard]] double sent_states() const {
    const bool is_split = sequence_parallel || framework.splits_sends;
    return tokens() * model.hidden / (is_split ? parallelism.tensor : 1);
  }
  [[nodiscard]] bool has_hot_experts() const {
    return parallelism.expert > 1 && expert_imbalance > 1 && !expert_capacity;
  }
  /// The tokens that reach the busiest GPU of an expert group, or each other one, over the mean.
  [[nodiscard]] double expert_load(bool hot) const {
    if (!has_hot_experts()) return expert_capacity.value_or(1);
    return hot ? expert_imbalance
               : (parallelism.expert - expert_imbalance) / (parallelism.expert - 1);
  }
  /// Where a worker lies when the axes count in `order`.
  [[nodiscard]] std::int64_t position_of(std::int64_t worker) const;
  [[nodiscard]] Pipeline pipeline() const {
    return {parallelism.pipeline, interleave, micro_batches(), schedule};
  }
};

/// Settles what depends on the layout. Throws InvalidConfig whose key is relative to `training:`.
Training checked(Training training, std::int64_t gpus);

/// The step, on some of `gpus`. Throws as `checked` does.
Job training_job(Training training, const Cluster& cluster, std::span<const VertexId> gpus);

}  // namespace collsim
