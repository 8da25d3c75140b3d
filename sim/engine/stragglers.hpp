#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/draws.hpp"
#include "sim/engine/faults.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// What the faults of one trial do to each GPU's own time. For one thread.
class Stragglers {
 public:
  struct Pause {
    Duration start = never;
    Duration end = never;
  };

  Stragglers() = default;
  Stragglers(std::span<const RankFault> faults, VertexId gpus, Draws draws);

  [[nodiscard]] std::span<const RankFault> faults() const { return faults_; }
  [[nodiscard]] bool any_pause() const { return any_pause_; }

  /// When a GPU that is ready for an iteration joins it, or `never`.
  [[nodiscard]] Duration join(VertexId gpu, Duration ready, std::int64_t iteration) const;
  /// The first moment from `time` on at which it is not paused.
  [[nodiscard]] Duration awake(VertexId gpu, Duration time) const {
    return next_stop(gpu, time) > time ? time : end_of_pauses(gpu, time);
  }
  /// How long work that takes a healthy GPU `work` takes. The slowdown at the start holds
  /// throughout.
  [[nodiscard]] Duration slowed(VertexId gpu, Duration start, Duration work) const {
    if (gpu >= outlooks_.size()) return work;
    const Outlook& outlook = outlooks_[gpu];
    if (start < outlook.slow_from || start >= outlook.slow_until) find_slowdown(gpu, start);
    return outlook.slowdown == 1 ? work : on_clock(work * outlook.slowdown);
  }
  /// When it ends `work`, during which pauses stop it.
  [[nodiscard]] Duration finish(VertexId gpu, Duration start, Duration work) const {
    const Duration end = extended(start, work);
    return next_stop(gpu, start) > end ? end : finish_among_pauses(gpu, start, work);
  }
  /// How much of a span it is paused for.
  [[nodiscard]] Duration paused(VertexId gpu, Duration from, Duration to) const;
  /// Of its pauses that end after `time`, the one that starts first.
  [[nodiscard]] Pause next_pause(VertexId gpu, Duration time) const {
    if (!any_pause_ || gpu >= outlooks_.size()) return {};
    const Outlook& outlook = outlooks_[gpu];
    if (time < outlook.pause_from || time >= outlook.pause.end) find_pause(gpu, time);
    return outlook.pause;
  }
  [[nodiscard]] Duration next_stop(VertexId gpu, Duration time) const {
    return next_pause(gpu, time).start;
  }
  /// How many pauses fall into a span of this length, if they follow no one fixed rhythm and so
  /// must be looked at one by one.
  [[nodiscard]] double irregular_pauses(VertexId gpu, Seconds span) const;

  /// Equal for GPUs that the faults treat alike at every moment.
  [[nodiscard]] std::uint64_t signature(VertexId gpu) const;

 private:
  /// The latest answers about one GPU, and the times for which they hold.
  struct Outlook {
    Duration pause_from = never;
    Pause pause;
    Duration slow_from = never;
    Duration slow_until = never;
    double slowdown = 1;
  };

  [[nodiscard]] std::span<const std::uint32_t> faults_of(VertexId gpu) const {
    return gpu < by_gpu_.rows() ? by_gpu_[gpu] : std::span<const std::uint32_t>{};
  }
  /// The GPU's only fault with pauses, if those are evenly spaced and equally long.
  [[nodiscard]] const RankFault* rhythm_of(VertexId gpu) const;
  [[nodiscard]] Pause pause_in(const RankFault& fault, VertexId gpu, std::int64_t period) const;
  void find_pause(VertexId gpu, Duration time) const;
  void find_slowdown(VertexId gpu, Duration time) const;
  [[nodiscard]] Duration end_of_pauses(VertexId gpu, Duration time) const;
  [[nodiscard]] Duration finish_among_pauses(VertexId gpu, Duration start, Duration work) const;

  Draws draws_{0, 0};
  std::vector<RankFault> faults_;
  Jagged<std::uint32_t> by_gpu_;
  bool any_pause_ = false;
  mutable std::vector<Outlook> outlooks_;  // by GPU
};

}  // namespace collsim
