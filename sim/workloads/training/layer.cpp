#include "sim/workloads/training/layer.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {

double weights_in(const std::vector<Matrix>& matrices) {
  double weights = 0;
  for (const auto& [inputs, outputs] : matrices) weights += inputs * outputs;
  return weights;
}

HeadWidths Layer::head_widths(int tensor) const {
  const double own = 1.0 * heads / tensor;
  // With fewer key heads than GPUs, each holds a copy of one.
  const double own_kv = latent ? own : std::ceil(1.0 * kv_heads / tensor);
  if (is_recurrent())
    return {own, own_kv * state_size, own_kv * state_size, own * head_size, own * head_size};
  const int key_size = head_size + (latent ? latent->rope : 0);
  return {own, own * key_size, own_kv * key_size, own_kv * value_size, own * value_size};
}

std::vector<Matrix> Layer::projections(double hidden, int tensor) const {
  if (mixer == Mixer::none) return {};
  const HeadWidths own = head_widths(tensor);
  double gate = output_gate ? own.outputs : 0;
  // A recurrent head also takes a rate of forgetting, and under the delta rule one of writing.
  if (is_recurrent()) gate = own.outputs + own.heads * (mixer == Mixer::linear ? 2 : 1);
  const Matrix out{own.outputs, hidden};
  if (!latent) return {{hidden, own.queries + own.keys + own.values + gate}, out};
  return {{hidden, gate + latent->query + latent->key_value + latent->rope},
          {latent->query > 0 ? latent->query : hidden, own.queries},
          {1.0 * latent->key_value, own.heads * head_size + own.values},
          out};
}

std::vector<Matrix> Layer::indexer(double hidden) const {
  if (!sparse) return {};
  return {{latent && latent->query > 0 ? latent->query : hidden,
           1.0 * sparse->heads * sparse->head_size},
          {hidden, 1.0 * sparse->head_size + sparse->heads}};
}

// Query t of s sees min(t, w) keys, whose mean is w - w² / 2s.
double Layer::keys_seen(double sequence_length) const {
  double most = sequence_length;
  if (window) most = std::min<double>(most, *window);
  if (sparse) most = std::min<double>(most, sparse->keys);
  return most - most * most / (2 * sequence_length);
}

// A recurrent head writes its state and reads it, and attends within a chunk (Dao and Gu, section
// 6). The delta rule also reads the state to correct its values.
double Layer::mixing_flops(double sequence_length, int tensor) const {
  if (mixer == Mixer::none) return 0;
  const HeadWidths own = head_widths(tensor);
  if (!is_recurrent()) return 2 * keys_seen(sequence_length) * (own.queries + own.outputs);
  const int uses_of_state = mixer == Mixer::linear ? 3 : 2;
  return 2 * own.heads *
         (1.0 * uses_of_state * state_size * head_size + scan_chunk * (state_size + head_size));
}

double Layer::indexing_flops(double sequence_length) const {
  return sparse ? sequence_length * sparse->heads * sparse->head_size : 0;
}

}  // namespace collsim
