#include "sim/workloads/training/transformer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace collsim {
namespace {

/// Over all layers, with those of the prediction modules.
double sum_of(const Transformer& model, const auto& of_layer) {
  double sum = 0;
  for (std::size_t kind = 0; kind < model.kinds.size(); ++kind) {
    const auto count = std::ranges::count(model.pattern, kind) +
                       (kind == model.pattern.back() ? model.mtp_layers : 0);
    sum += count * of_layer(model.kinds[kind]);
  }
  return sum;
}

/// Counting `experts` of each layer's routed ones.
double weights_of_layers(const Transformer& model, int experts) {
  const auto of_layer = [&](const Layer& layer) {
    double weights =
        weights_in(layer.projections(model.hidden, 1)) + weights_in(layer.indexer(model.hidden));
    if (layer.feed_forward == FeedForward::dense)
      weights += weights_in(model.feed_forward(layer.ffn, 1));
    if (layer.feed_forward == FeedForward::experts) {
      weights += weights_in(model.beside_experts(1)) +
                 experts * weights_in(model.feed_forward(model.expert_ffn, 1));
    }
    return weights;
  };
  return sum_of(model, of_layer) + model.mtp_layers * weights_in({model.prediction_input(1)});
}

}  // namespace

void Transformer::add_layer(const Layer& layer) {
  pattern.push_back(std::ranges::find(kinds, layer) - kinds.begin());
  if (pattern.back() == kinds.size()) kinds.push_back(layer);
}

int Transformer::common_heads() const {
  int common = 0;
  for (const Layer& layer : kinds) common = std::gcd(common, layer.heads);
  return common > 0 ? common : hidden;
}

std::vector<Matrix> Transformer::feed_forward(double width, int tensor) const {
  const double own = std::ceil(width / tensor);
  return {{1.0 * hidden, gated ? 2 * own : own}, {own, 1.0 * hidden}};
}

std::vector<Matrix> Transformer::beside_experts(int tensor) const {
  std::vector<Matrix> matrices;
  if (shared_ffn > 0) matrices = feed_forward(shared_ffn, tensor);
  matrices.push_back({1.0 * hidden, 1.0 * experts});
  return matrices;
}

Matrix Transformer::prediction_input(int tensor) const {
  return {2.0 * hidden, 1.0 * hidden / tensor};
}

Matrix Transformer::output(int tensor) const {
  return {1.0 * hidden, std::ceil(1.0 * vocabulary / tensor)};
}

double Transformer::parameters() const {
  return weights_of_layers(*this, experts) + (tied_embeddings ? 1 : 2) * weights_in({output(1)});
}

double Transformer::active_weights() const {
  return weights_of_layers(*this, experts_per_token) + (1 + mtp_layers) * weights_in({output(1)});
}

double Transformer::flops_per_token(int sequence_length) const {
  const auto mixing = [&](const Layer& layer) {
    return layer.mixing_flops(sequence_length, 1) + layer.indexing_flops(sequence_length);
  };
  return 6 * active_weights() + 3 * sum_of(*this, mixing);
}

}  // namespace collsim
