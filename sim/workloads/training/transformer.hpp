#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/workloads/training/layer.hpp"

namespace collsim {

/// A decoder. Biases and the norms' weights, under 0.1% of any large model, are left out.
/// Whatever takes `tensor` gives one GPU's share under that much tensor parallelism.
struct Transformer {
  std::string name;
  std::vector<Layer> kinds;          // each differs from the others
  std::vector<std::size_t> pattern;  // the kind of each layer
  int hidden = 0;
  int vocabulary = 0;
  bool gated = false;
  bool dropout = false;
  bool tied_embeddings = false;
  int experts = 0;  // routed, in each layer that has them; 0 if none does
  int experts_per_token = 0;
  int expert_ffn = 0;
  double shared_ffn = 0;               // the width of the experts that every token visits
  std::optional<int> nodes_per_token;  // the most that the router sends one token to
  int mtp_layers = 0;  // each predicts one more token, with the last layer and the output again

  void add_layer(const Layer& layer);
  [[nodiscard]] int layers() const { return static_cast<int>(pattern.size()); }
  [[nodiscard]] bool has_experts() const { return experts > 0; }
  /// The greatest number that divides every mixer's heads.
  [[nodiscard]] int common_heads() const;

  [[nodiscard]] std::vector<Matrix> feed_forward(double width, int tensor) const;
  /// What every token meets in a layer of experts: the shared ones, and the router.
  [[nodiscard]] std::vector<Matrix> beside_experts(int tensor) const;
  /// It joins a token's state with the next token's embedding.
  [[nodiscard]] Matrix prediction_input(int tensor) const;
  [[nodiscard]] Matrix output(int tensor) const;

  [[nodiscard]] double parameters() const;
  /// The weights that multiply one token.
  [[nodiscard]] double active_weights() const;
  /// Forward and backward: 6 for each active weight, and three times the mixers' forward work
  /// (Kaplan et al., arXiv:2001.08361, table 1).
  [[nodiscard]] double flops_per_token(int sequence_length) const;
};

}  // namespace collsim
