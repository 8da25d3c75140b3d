#pragma once

#include "sim/workloads/training/memory.hpp"

namespace collsim {

/// A step's time and memory without a simulation:
///
///   the pipeline's passes and sends + what overlap leaves of the data-parallel collectives
///   + the optimizer
class StepEstimate {
 public:
  /// The training's `interleave` and `sharding` may change between the calls below.
  explicit StepEstimate(const Training& training);

  /// Shares the layers among the chunks.
  void lay_out();
  /// Whatever the chunks. It alone needs no `lay_out`.
  [[nodiscard]] Seconds time_without_bubble() const;

  /// In closed form, which flatters a pipeline whose sends are slow or whose chunks are uneven.
  [[nodiscard]] Seconds rough_time() const;
  /// By following the schedule, pass by pass.
  [[nodiscard]] Seconds time() const;
  /// No run on healthy GPUs is quicker.
  [[nodiscard]] Seconds least_time() const;
  /// The true peak is no less.
  [[nodiscard]] MemoryUse least_memory() const;

 private:
  /// Of one micro-batch.
  struct Load {
    Seconds forward{};
    Seconds backward{};
    Seconds for_weights{};  // of the backward pass
    Seconds work{};         // of both, without their collectives
    Weights weights;
    double kept_bytes = 0;
    double loss_bytes = 0;
    double layers = 0;

    [[nodiscard]] Seconds time() const { return forward + backward; }
    [[nodiscard]] Seconds time_of(Pass::Kind kind) const;
    void add(const Load& more, double times = 1);
  };

  [[nodiscard]] Load load_of(const Block& block) const;
  [[nodiscard]] Seconds hop() const;
  [[nodiscard]] Seconds beside_the_pipeline() const;
  [[nodiscard]] Seconds exposed_data_time(const Load& stage) const;

  const Training& training_;
  Bytes context_;
  Load embedding_;
  std::vector<Load> kinds_;
  Load output_;
  std::vector<Load> slots_;
  std::vector<Load> stages_;
};

}  // namespace collsim
