#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "topologies/units.hpp"

namespace collsim {

/// How many ways the work is cut. `expert` divides `data`; the others multiply to the GPUs.
struct Parallelism {
  int tensor = 1;
  int context = 1;
  int pipeline = 1;
  int data = 1;
  int expert = 1;

  [[nodiscard]] std::int64_t gpus() const {
    return std::int64_t{tensor} * context * pipeline * data;
  }
};

struct MemoryUse {
  Bytes weights;
  Bytes gradients;
  Bytes optimizer;
  Bytes activations;

  [[nodiscard]] Bytes total() const { return weights + gradients + optimizer + activations; }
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
  Bytes memory_per_gpu;             // its total
  Bytes gpu_memory;

  [[nodiscard]] bool fits() const { return memory_per_gpu <= gpu_memory; }
  [[nodiscard]] double tokens_per_s(Seconds step) const { return tokens_per_step / step.count(); }
  [[nodiscard]] double model_flops_per_gpu_per_s(Seconds step) const {
    return model_flops_per_step / parallelism.gpus() / step.count();
  }
};

}  // namespace collsim
