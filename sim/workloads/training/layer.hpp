#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace collsim {

/// Weights that turn `inputs` numbers of each token into `outputs`.
struct Matrix {
  double inputs = 0;
  double outputs = 0;
};

double weights_in(const std::vector<Matrix>& matrices);

/// What lets a token see those before it.
enum class Mixer : std::uint8_t {
  attention,
  linear,  // the gated delta rule (Yang et al., arXiv:2412.06464)
  mamba,   // Mamba-2 (Dao and Gu, arXiv:2405.21060)
  none,
};

/// The tokens that a recurrent mixer's kernel takes between two states.
inline constexpr double scan_chunk = 64;

enum class FeedForward : std::uint8_t { dense, experts, none };

/// Multi-head latent attention (DeepSeek-V2, arXiv:2405.04434).
struct LatentAttention {
  int query = 0;      // the width that queries are compressed to; 0 if they are not
  int key_value = 0;  // and keys and values
  int rope = 0;       // what position adds to each head's query and key

  friend bool operator==(const LatentAttention&, const LatentAttention&) = default;
};

/// A few light heads score all keys, and pick those to attend to (DeepSeek-V3.2, arXiv:2512.02556).
struct SparseAttention {
  int heads = 0;
  int head_size = 0;
  int keys = 0;

  friend bool operator==(const SparseAttention&, const SparseAttention&) = default;
};

/// Numbers for each token, over all the heads of one GPU.
struct HeadWidths {
  double heads = 0;
  double queries = 0;
  double keys = 0;
  double values = 0;
  double outputs = 0;

  [[nodiscard]] double all() const { return queries + keys + values + outputs; }
};

/// A mixer, then a feed-forward block. Whatever takes `tensor` gives one GPU's share under that
/// much tensor parallelism.
struct Layer {
  Mixer mixer = Mixer::attention;
  FeedForward feed_forward = FeedForward::dense;
  int heads = 0;
  int kv_heads = 0;
  int head_size = 0;
  int value_size = 0;
  int state_size = 0;  // of a recurrent mixer, whose keys and queries are this wide
  int ffn = 0;
  bool output_gate = false;
  std::optional<int> window;
  std::optional<LatentAttention> latent;
  std::optional<SparseAttention> sparse;

  friend bool operator==(const Layer&, const Layer&) = default;

  [[nodiscard]] bool is_recurrent() const {
    return mixer == Mixer::linear || mixer == Mixer::mamba;
  }
  [[nodiscard]] HeadWidths head_widths(int tensor) const;
  /// Into the heads and out of them, in order.
  [[nodiscard]] std::vector<Matrix> projections(double hidden, int tensor) const;
  /// Of sparse attention. Each GPU holds it whole.
  [[nodiscard]] std::vector<Matrix> indexer(double hidden) const;
  /// By the mean query, under the causal mask.
  [[nodiscard]] double keys_seen(double sequence_length) const;
  /// A token's, forward, between the projections.
  [[nodiscard]] double mixing_flops(double sequence_length, int tensor) const;
  [[nodiscard]] double indexing_flops(double sequence_length) const;
};

}  // namespace collsim
