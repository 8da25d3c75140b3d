#pragma once

#include "sim/workloads/training/training.hpp"

namespace collsim {

/// What the user has left to `auto`.
struct OpenChoices {
  bool tensor = false;
  bool context = false;
  bool pipeline = false;
  bool expert = false;
  bool interleave = false;
  bool micro_batch = false;
  bool recompute = false;
  bool sharding = false;
  // These follow from the others unless they are given.
  std::optional<int> data;
  std::optional<int> expert_tensor;

  [[nodiscard]] bool any() const {
    return tensor || context || pipeline || expert || interleave || micro_batch || recompute ||
           sharding;
  }
};

/// The layouts that are worth simulating.
struct LayoutSearch {
  struct Contender {
    Training training;
    Seconds estimate{};
    Seconds least_time{};  // on healthy GPUs
  };

  std::vector<Contender> contenders;  // least estimate first
  std::vector<VertexId> gpus;         // on offer
};

/// Estimates every layout, and keeps the most promising that fit in memory with a margin; failing
/// those, narrowly; and else the one that needs the least. Throws InvalidConfig where none can run.
LayoutSearch find_layouts(const Training& training, const OpenChoices& open, const Cluster& cluster,
                          std::vector<VertexId> gpus);

}  // namespace collsim
