#pragma once

#include <optional>

#include "sim/studies/replay/matching.hpp"

namespace collsim {

/// What each operation takes by itself, by its number.
struct OpTimes {
  std::vector<double> own;  // seconds of compute, or from a call's last start to this member's end
  std::vector<double> gap;  // from when it could have started to when it did
};

/// A recorded job with its dependencies rebuilt, after Lin et al., "Understanding Stragglers in
/// Large Model Training Using What-if Analysis" (OSDI 2025). Waiting is never replayed:
///
///   start = the latest end of what it waits for + gap
///   end   = the latest start in its call + own
class JobGraph {
 public:
  /// A call that starts beside compute does so at a `share` of the time from `first` to `last`.
  struct Launch {
    std::uint32_t first = MatchedCalls::none;
    std::uint32_t last = MatchedCalls::none;  // one of those that it waits for
    double share = 0;
  };

  explicit JobGraph(RecordedJob job);

  /// With the clocks aligned, and the operations in the order of their starts, worker by worker.
  [[nodiscard]] const RecordedJob& job() const { return job_; }
  [[nodiscard]] const WorkerGrid& grid() const { return grid_; }
  [[nodiscard]] const OpTimes& recorded() const { return recorded_; }
  [[nodiscard]] const std::vector<std::int64_t>& steps() const { return job_.steps; }
  /// Whether a step follows the one before on one clock.
  [[nodiscard]] bool continues(std::size_t step) const { return continues_[step]; }
  [[nodiscard]] std::span<const std::uint32_t> waits_of(std::uint32_t op) const {
    return waits_[op];
  }
  [[nodiscard]] Launch launch_of(std::uint32_t op) const { return facts_[op].launch; }
  [[nodiscard]] bool waits_for_call(std::uint32_t op) const { return facts_[op].waits_for_call; }
  /// Whether it is its step's first compute, or waits for nothing of its own step.
  [[nodiscard]] bool opens_step(std::uint32_t op) const { return facts_[op].opens_step; }
  /// Whether its GPU was computing when it started, so that its gap was no idle time.
  [[nodiscard]] bool starts_beside_compute(std::uint32_t op) const {
    return facts_[op].starts_beside_compute;
  }
  /// Whether it has a peer that the trace lacks, so that its waiting cannot be told from its
  /// transfer.
  [[nodiscard]] bool is_partial(std::uint32_t op) const { return facts_[op].is_partial; }
  [[nodiscard]] const MatchedCalls& calls() const { return calls_; }
  [[nodiscard]] Seconds largest_offset() const { return largest_offset_; }

  struct Replay {
    std::vector<double> starts;  // by operation
    std::vector<double> ends;
    std::vector<double> step_times;

    [[nodiscard]] Seconds mean_step() const;
  };
  [[nodiscard]] Replay replay(const OpTimes& times) const;
  [[nodiscard]] Replay observed() const;

 private:
  /// A wait ends when that call has, and then the `rest` of its pass.
  struct Gate {
    std::uint32_t call = 0;
    Launch rest;
  };
  struct Facts {
    Launch launch;
    std::optional<Gate> gate;
    bool opens_step = true;
    bool starts_beside_compute = false;
    bool is_partial = false;
    bool waits_for_call = false;
  };

  void align_clocks();
  /// Whether it opens a step that its worker runs straight after the one before.
  [[nodiscard]] bool follows_a_step(std::uint32_t number) const;
  void note_waits(std::uint32_t number, std::span<const std::uint32_t> waits);
  void find_dependencies();
  void note_launch(std::uint32_t number, Launch launch);
  /// By operation: the pass and its waits that it is part of, or else itself. Finds the gates.
  [[nodiscard]] std::vector<Launch> whole_passes();
  [[nodiscard]] std::optional<Gate> gate_of(std::uint32_t wait, Launch pass) const;
  void find_own_times();
  void join_batched_hops();
  void find_partial_calls();
  void order_events();
  void time_steps(Replay& replay) const;

  RecordedJob job_;
  WorkerGrid grid_;
  MatchedCalls calls_;
  std::vector<bool> continues_;
  std::vector<Facts> facts_;
  Jagged<std::uint32_t> waits_;
  OpTimes recorded_;
  std::vector<std::uint32_t> events_;  // twice an operation for its start, and one more for its end
  Seconds largest_offset_{};
};

}  // namespace collsim
