#pragma once

#include <vector>

namespace collsim {

/// One micro-batch through one of a stage's chunks of layers. Micro-batches go in rounds, each
/// through a chunk before the stage turns to its next.
struct Pass {
  bool forward = true;
  int micro_batch = 0;
  int chunk = 0;
  bool opens_round = false;
  bool closes_round = false;
};

/// 1F1B, interleaved if a stage has several chunks (Narayanan et al., arXiv:2104.04473). With p
/// stages, v chunks and m micro-batches, the bubble is (p - 1) / (v m) of the work.
struct Pipeline {
  int stages = 1;
  int chunks = 1;  // on each stage
  int micro_batches = 1;

  [[nodiscard]] std::vector<Pass> passes(int stage) const;
  /// Where a stage's chunk lies in the model.
  [[nodiscard]] int slot(int stage, int chunk) const { return chunk * stages + stage; }
  [[nodiscard]] int slots() const { return stages * chunks; }
};

/// The last and first slots take the shortfall. If it is more than they hold, the slots nearest
/// the two ends lack one layer each.
std::vector<int> share_layers(int layers, int slots);

}  // namespace collsim
