#pragma once

#include "sim/workloads/training/blocks.hpp"

namespace collsim {

/// A step's time and memory in closed form, a thousand times quicker than a simulation:
///
///   micro-batches × the slowest stage + the schedule's bubble + what overlap leaves of the
///   data-parallel collectives + the optimizer
class StepEstimate {
 public:
  /// The training's `interleave` and `sharding` may change between the calls below.
  explicit StepEstimate(const Training& training);

  /// Shares the layers among the chunks.
  void lay_out();

  [[nodiscard]] Seconds time() const;
  /// The true peak is no less.
  [[nodiscard]] Bytes least_memory() const;

 private:
  struct Load {
    Seconds time{};  // of one micro-batch, both ways
    Seconds for_weights{};
    Weights weights;
    double kept_bytes = 0;
    double layers = 0;

    void add(const Load& more, double times);
  };

  [[nodiscard]] Load load_of(const Block& block) const;
  [[nodiscard]] Seconds exposed_data_time(const Load& stage) const;

  const Training& training_;
  Load embedding_;
  Load dense_;
  Load sparse_;
  Load output_;
  std::vector<Load> stages_;
};

}  // namespace collsim
