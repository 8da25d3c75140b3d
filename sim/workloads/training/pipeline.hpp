#pragma once

#include <cstdint>
#include <vector>

namespace collsim {

/// One micro-batch through one of a stage's chunks of layers. Micro-batches go in rounds, each
/// through a chunk before the stage turns to its next.
struct Pass {
  /// Where a schedule splits the backward pass, the weights' gradients come later.
  enum class Kind : std::uint8_t { forward, backward, inputs, weights };

  Kind kind = Kind::forward;
  int micro_batch = 0;
  int chunk = 0;
  bool opens_round = false;
  bool closes_round = false;
  bool opens_step = false;  // the chunk's first micro-batch
  bool closes_step = false;

  [[nodiscard]] bool is_forward() const { return kind == Kind::forward; }
  [[nodiscard]] bool ends_backward() const {
    return kind == Kind::backward || kind == Kind::weights;
  }
};

/// With p stages, v chunks on each, and passes F, B (inputs) and W (weights), a stage idles for
///
///   1f1b          (p - 1) (F + B + W) / v    Narayanan et al., arXiv:2104.04473
///   zero_bubble   (p - 1) (F + B - W) / v    ZB-H1 of Qi et al., arXiv:2401.10241
///   dualpipe      (p / 2 - 1) (F + 2B - W)   DeepSeek-V3, arXiv:2412.19437, table 2
enum class PipelineSchedule : std::uint8_t { one_f_one_b, zero_bubble, dualpipe };

struct Pipeline {
  int stages = 1;
  int interleave = 1;
  int micro_batches = 1;
  PipelineSchedule schedule = PipelineSchedule::one_f_one_b;

  /// DualPipe feeds the model from both ends, so a stage's second chunk is its mirror's first.
  [[nodiscard]] bool is_two_way() const {
    return schedule == PipelineSchedule::dualpipe && stages > 1;
  }
  [[nodiscard]] int chunks() const { return is_two_way() ? 2 : interleave; }
  [[nodiscard]] int slots() const { return stages * interleave; }

  /// Where a stage's chunk lies in the model.
  [[nodiscard]] int slot(int stage, int chunk) const {
    return is_two_way() && chunk == 1 ? stages - 1 - stage : chunk * stages + stage;
  }

  [[nodiscard]] std::vector<Pass> passes(int stage) const;
};

/// The last and first slots take the shortfall. If it is more than they hold, the slots nearest
/// the two ends lack one layer each.
std::vector<int> share_layers(int layers, int slots);

}  // namespace collsim
