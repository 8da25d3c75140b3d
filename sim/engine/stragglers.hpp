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
  /// How long work that takes a healthy GPU `work` takes. The slowdown at the start holds
  /// throughout.
  [[nodiscard]] Duration slowed(VertexId gpu, Duration start, Duration work) const;
  /// When it ends `work`, during which pauses stop it.
  [[nodiscard]] Duration finish(VertexId gpu, Duration start, Duration work) const;
  /// How much of a span it is paused for.
  [[nodiscard]] Duration paused(VertexId gpu, Duration from, Duration to) const;
  /// The start of its first pause that ends after `time`, or `never`.
  [[nodiscard]] Duration next_stop(VertexId gpu, Duration time) const {
    return next_pause(gpu, time).start;
  }
  /// How many pauses fall into a span of this length, if they follow no one fixed rhythm and so
  /// must be looked at one by one.
  [[nodiscard]] double irregular_pauses(VertexId gpu, Seconds span) const;

  /// Equal for GPUs that the faults treat alike at every moment.
  [[nodiscard]] std::uint64_t signature(VertexId gpu) const;

 private:
  struct Pause {
    Duration start = never;
    Duration end = never;
  };

  [[nodiscard]] std::span<const std::uint32_t> faults_of(VertexId gpu) const {
    return gpu < by_gpu_.rows() ? by_gpu_[gpu] : std::span<const std::uint32_t>{};
  }
  /// The GPU's only fault with pauses, if those are evenly spaced and equally long.
  [[nodiscard]] const RankFault* rhythm_of(VertexId gpu) const;
  [[nodiscard]] Pause pause_in(const RankFault& fault, VertexId gpu, std::int64_t period) const;
  /// Of those that end after `time`, the one that starts first.
  [[nodiscard]] Pause next_pause(VertexId gpu, Duration time) const;

  Draws draws_{0, 0};
  std::vector<RankFault> faults_;
  Jagged<std::uint32_t> by_gpu_;
  bool any_pause_ = false;
};

}  // namespace collsim
