#include "sim/workloads/training/transformer.hpp"

#include <cmath>

namespace collsim {
namespace {

/// In all layers, counting `experts` of each layer's routed ones.
double weights_of_layers(const Transformer& model, int experts) {
  const double sparse = weights_in(model.beside_experts(1)) +
                        experts * weights_in(model.feed_forward(model.expert_ffn, 1));
  const double dense = weights_in(model.feed_forward(model.ffn, 1));
  const double predicting =
      weights_in({model.prediction_input(1)}) + (model.expert_layers() > 0 ? sparse : dense);
  return (model.layers + model.mtp_layers) * weights_in(model.attention(1)) +
         model.expert_layers() * sparse + (model.layers - model.expert_layers()) * dense +
         model.mtp_layers * predicting;
}

}  // namespace

double weights_in(const std::vector<Matrix>& matrices) {
  double weights = 0;
  for (const auto& [inputs, outputs] : matrices) weights += inputs * outputs;
  return weights;
}

HeadWidths Transformer::head_widths(int tensor) const {
  const double own = 1.0 * heads / tensor;
  // With fewer key heads than GPUs, each holds a copy of one.
  const double own_kv = latent ? own : std::ceil(1.0 * kv_heads / tensor);
  const int key_size = head_size + (latent ? latent->rope : 0);
  return {own, own * key_size, own_kv * key_size, own_kv * head_size, own * head_size};
}

std::vector<Matrix> Transformer::attention(int tensor) const {
  const HeadWidths own = head_widths(tensor);
  const double h = hidden;
  if (!latent) return {{h, own.queries + own.keys + own.values}, {own.outputs, h}};
  return {{h, 1.0 * latent->query + latent->key_value + latent->rope},
          {latent->query > 0 ? latent->query : h, own.queries},
          {1.0 * latent->key_value, 2 * own.values},
          {own.outputs, h}};
}

std::vector<Matrix> Transformer::feed_forward(double width, int tensor) const {
  const double own = std::ceil(width / tensor);
  return {{1.0 * hidden, gated ? 2 * own : own}, {own, 1.0 * hidden}};
}

std::vector<Matrix> Transformer::beside_experts(int tensor) const {
  std::vector<Matrix> matrices;
  if (shared_experts > 0) matrices = feed_forward(1.0 * shared_experts * expert_ffn, tensor);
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
  const HeadWidths all = head_widths(1);
  return 6 * (active_weights() +
              (layers + mtp_layers) * (all.queries + all.outputs) * sequence_length / 2);
}

}  // namespace collsim
