#pragma once

#include <optional>
#include <string>
#include <vector>

namespace collsim {

/// Multi-head latent attention (DeepSeek-V2, arXiv:2405.04434).
struct LatentAttention {
  int query = 0;      // the width that queries are compressed to; 0 if they are not
  int key_value = 0;  // and keys and values
  int rope = 0;       // what position adds to each head's query and key
};

/// Weights that turn `inputs` numbers of each token into `outputs`.
struct Matrix {
  double inputs = 0;
  double outputs = 0;
};

double weights_in(const std::vector<Matrix>& matrices);

/// Numbers for each token, over all the heads of one GPU.
struct HeadWidths {
  double heads = 0;
  double queries = 0;
  double keys = 0;
  double values = 0;
  double outputs = 0;
};

/// A decoder. Biases and the norms' weights, under 0.1% of any large model, are left out.
/// Whatever takes `tensor` gives one GPU's share under that much tensor parallelism.
struct Transformer {
  std::string name;
  int layers = 0;
  int hidden = 0;
  int heads = 0;
  int kv_heads = 0;
  int head_size = 0;
  int ffn = 0;
  int vocabulary = 0;
  bool gated = false;
  bool dropout = false;
  bool tied_embeddings = false;
  std::optional<LatentAttention> latent;
  int experts = 0;
  int experts_per_token = 0;
  int expert_ffn = 0;
  int shared_experts = 0;              // that every token visits
  int dense_layers = 0;                // before the first with experts
  std::optional<int> nodes_per_token;  // the most that the router sends one token to
  int mtp_layers = 0;  // each predicts one more token, with a layer and the output again

  [[nodiscard]] int expert_layers() const { return experts > 0 ? layers - dense_layers : 0; }
  [[nodiscard]] HeadWidths head_widths(int tensor) const;
  [[nodiscard]] std::vector<Matrix> attention(int tensor) const;
  [[nodiscard]] std::vector<Matrix> feed_forward(double width, int tensor) const;
  /// What every token meets in a layer of experts: the shared ones, and the router.
  [[nodiscard]] std::vector<Matrix> beside_experts(int tensor) const;
  /// It joins a token's state with the next token's embedding.
  [[nodiscard]] Matrix prediction_input(int tensor) const;
  [[nodiscard]] Matrix output(int tensor) const;

  [[nodiscard]] double parameters() const;
  /// The weights that multiply one token.
  [[nodiscard]] double active_weights() const;
  /// Forward and backward: 6 for each active weight, and attention to the half of the sequence
  /// that the causal mask leaves (Kaplan et al., arXiv:2001.08361, table 1).
  [[nodiscard]] double flops_per_token(int sequence_length) const;
};

}  // namespace collsim
