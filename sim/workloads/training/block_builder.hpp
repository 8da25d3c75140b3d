#pragma once

#include "sim/workloads/training/blocks.hpp"

namespace collsim {

/// Modelled compute is multiplied by these, to meet measured times.
struct PassScale {
  double forward = 1;
  double backward = 1;
};

/// Times kernels and lines them up with collectives. It is told the forward pass in order, and
/// grows the backward pass from its end.
class BlockBuilder {
 public:
  /// A pass of a block.
  struct Side {
    std::vector<Action> actions;
    Seconds hiding{};   // of the work, what runs beside collectives and so stands in their actions
    Seconds issuing{};  // the host's time
  };

  BlockBuilder(const Training& training, PassScale stretch)
      : training_{training}, stretch_{stretch} {}

  void compute(PassTimes times);
  /// The forward pass's kernels again, in the backward pass.
  void recompute(Seconds forward_work);

  /// Given the bytes that each pass reads and writes for an element, were it fully fused.
  [[nodiscard]] PassTimes streaming(double elements, double forward_bytes,
                                    double backward_bytes) const;
  void elementwise(double elements, double forward_bytes, double backward_bytes);

  /// Backward there is a product for the gradient of each factor.
  [[nodiscard]] PassTimes multiplying(const Product& product, double peak) const;
  /// Tokens by weights, with the casts if `narrow`. Gives the forward pass's time.
  Seconds multiply_weights(const Product& product, bool narrow);

  /// The GPU waits for it. With `beside`, that much of the pass's work runs at the same time.
  void send(Side& side, std::vector<Transfer> transfers, Seconds beside = {});
  /// It runs beside all of the pass.
  void send_detached(Side& side, std::vector<Transfer> transfers);

  Block finish() &&;

  Side forward;
  Side backward;
  Block block;

 private:
  void add_work(Side& side, Seconds work, double kernels) const;
  void settle(Side& side) const;
  void charge_overlap(Side& side, const std::vector<Transfer>& transfers, Seconds beside);
  void drop_empty(std::vector<Transfer>& transfers) const;

  const Training& training_;
  PassScale stretch_;
  double widest_ = 0;  // the most elements that go into a product and come out
};

}  // namespace collsim
