#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/draws.hpp"
#include "sim/engine/faults.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// What the faults of one trial do to each GPU's own time.
class Stragglers {
 public:
  Stragglers() = default;
  Stragglers(std::span<const RankFault> faults, VertexId gpus, Draws draws);

  [[nodiscard]] std::span<const RankFault> faults() const { return faults_; }
  [[nodiscard]] bool any_pause() const { return any_pause_; }

  /// When a GPU that is ready for an iteration joins it, or `never`.
  [[nodiscard]] Duration join(VertexId gpu, Duration ready, std::int64_t iteration) const;
  /// The first moment from `time` on at which it is not paused.
  [[nodiscard]] Duration awake(VertexId gpu, Duration time) const;
  /// When it ends work that takes a healthy GPU `work`. Its slowdown at the start holds throughout.
  [[nodiscard]] Duration finish(VertexId gpu, Duration start, Duration work) const;

 private:
  struct Pause {
    Duration start = never;
    Duration end = never;
  };

  [[nodiscard]] std::span<const std::uint32_t> faults_of(VertexId gpu) const {
    return faults_.empty() ? std::span<const std::uint32_t>{} : by_gpu_[gpu];
  }
  [[nodiscard]] Pause pause_in(const RankFault& fault, VertexId gpu, std::int64_t period) const;
  /// Of those that end after `time`, the one that starts first.
  [[nodiscard]] Pause next_pause(VertexId gpu, Duration time) const;

  Draws draws_{0, 0};
  std::vector<RankFault> faults_;
  Jagged<std::uint32_t> by_gpu_;
  bool any_pause_ = false;
};

}  // namespace collsim
