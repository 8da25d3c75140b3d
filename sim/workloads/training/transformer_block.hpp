#pragma once

#include "sim/workloads/training/block_builder.hpp"

namespace collsim {

/// Tells a builder what one part of a transformer does.
class TransformerBlock : BlockBuilder {
 public:
  TransformerBlock(const Training& training, PassScale stretch);

  Block embedding() &&;
  Block output() &&;
  Block prediction() &&;
  /// Its experts get `load` times their even share of the tokens.
  Block layer(const Layer& kind, double load) &&;

 private:
  void communicate(Transfer transfer, Operation backward_op);
  std::vector<Seconds> multiply_dense(const std::vector<Matrix>& matrices, bool narrow = true);
  [[nodiscard]] bool overlaps_tensor() const;
  void send_in_pieces(Side& side, Operation op, Seconds product);
  std::vector<Seconds> enter_tensor_region(const std::vector<Matrix>& matrices, bool narrow = true);
  void leave_tensor_region(Seconds last_product);
  void predict();
  void norm_and_residual();
  void activation(double tokens, const std::vector<Matrix>& matrices);
  void feed_forward(const std::vector<Matrix>& matrices);

  // mixers.cpp
  void attention(const Layer& kind);
  void recurrence(const Layer& kind);
  [[nodiscard]] PassTimes scanning(double flops, double bytes, double efficiency) const;
  [[nodiscard]] std::vector<PassTimes> fused_attention(const Layer& kind, double bytes) const;
  std::vector<PassTimes> plain_attention(const HeadWidths& own);

  // experts.cpp
  void mixture_of_experts(double load);
  void routed_experts(double load);
  void route(Side& side, bool to_experts);
  [[nodiscard]] double arrivals(double load) const;
  void experts(double load);

  const Training& training_;
  const Transformer& model_;
  int tensor_;
  int width_;        // bytes in an element
  int input_width_;  // in one that is kept for a product alone
  int mask_;         // bytes of dropout's mask for one
  double tokens_;
  double states_;      // elements that pass from layer to layer
  double own_states_;  // those that this GPU normalises
  bool drops_products_;
};

}  // namespace collsim
