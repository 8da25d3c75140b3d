// The collectives and the stored activations are Megatron-LM's (Korthikanti et al.,
// arXiv:2205.05198, sections 4 and 5).

#include "sim/workloads/training/transformer_block.hpp"

#include <utility>

namespace collsim {

TransformerBlock::TransformerBlock(const Training& training, PassScale stretch)
    : BlockBuilder{training, stretch},
      training_{training},
      model_{training.model},
      tensor_{training.parallelism.tensor},
      width_{width_of(training.type)},
      input_width_{training.multiplies_in_fp8 ? 1 : width_},
      mask_{training.model.dropout ? 1 : 0},
      tokens_{training.tokens()},
      states_{tokens_ * model_.hidden},
      own_states_{training.sequence_parallel ? states_ / tensor_ : states_},
      drops_products_{training.framework.recomputes_products &&
                      training.recompute == Recompute::selective} {}

Block TransformerBlock::embedding() && {
  block.weights.dense = weights_in({model_.output(tensor_)});
  elementwise(states_, 2 * width_, 3 * width_);
  leave_tensor_region({});
  return std::move(*this).finish();
}

Block TransformerBlock::output() && {
  predict();
  if (model_.tied_embeddings && training_.parallelism.pipeline == 1) block.weights = {};
  return std::move(*this).finish();
}

Block TransformerBlock::prediction() && {
  predict();
  block.weights = {};
  multiply_dense({model_.prediction_input(tensor_)});
  return std::move(*this).finish();
}

Block TransformerBlock::layer(const Layer& kind, double load) && {
  if (kind.mixer == Mixer::attention) attention(kind);
  if (kind.is_recurrent()) recurrence(kind);
  if (kind.feed_forward == FeedForward::dense) feed_forward(model_.feed_forward(kind.ffn, tensor_));
  if (kind.feed_forward == FeedForward::experts) mixture_of_experts(load);
  if (kind.feed_forward != FeedForward::none) norm_and_residual();
  Block whole = std::move(*this).finish();
  if (training_.recompute != Recompute::full) return whole;
  whole.backward.insert(whole.backward.begin(), whole.forward.begin(), whole.forward.end());
  whole.recomputed_bytes += std::exchange(whole.kept_bytes, own_states_ * width_);
  return whole;
}

void TransformerBlock::communicate(Transfer transfer, Operation backward_op) {
  send(forward, {transfer});
  transfer.op = backward_op;
  send(backward, {transfer});
}

/// Gives each one's time forward.
std::vector<Seconds> TransformerBlock::multiply_dense(const std::vector<Matrix>& matrices,
                                                      bool narrow) {
  std::vector<Seconds> times;
  times.reserve(matrices.size());
  for (const auto& [inputs, outputs] : matrices) {
    times.push_back(multiply_weights({tokens_, outputs, inputs}, narrow));
    if (drops_products_ && matrices.size() > 1) recompute(times.back() / 2);
  }
  block.weights.dense += weights_in(matrices);
  return times;
}

bool TransformerBlock::overlaps_tensor() const {
  return training_.overlaps_tensor && training_.sequence_parallel;
}

/// A collective in pieces, each beside the product of another: all but one piece are hidden.
void TransformerBlock::send_in_pieces(Side& side, Operation op, Seconds product) {
  const Seconds beside = overlaps_tensor() ? product * (tensor_ - 1) / tensor_ : Seconds{};
  send(side,
       {{beside > Seconds{} ? ProcessGroup::tensor_overlapped : ProcessGroup::tensor, op, states_}},
       beside);
}

/// Backward, the input's gradient is reduced while that of the first matrix is computed.
std::vector<Seconds> TransformerBlock::enter_tensor_region(const std::vector<Matrix>& matrices,
                                                           bool narrow) {
  const auto [inputs, outputs] = matrices.front();
  const GpuCompute& gpu = training_.gpu;
  const double peak =
      narrow ? gpu.peak_flops_per_s * gpu.weights_efficiency : gpu.attention_flops_per_s;
  const PassTimes first{gpu.multiply({tokens_, outputs, inputs}, peak, width_),
                        gpu.multiply({inputs, outputs, tokens_}, peak, width_)};
  const bool split = training_.sequence_parallel;
  if (split) send_in_pieces(forward, Operation::all_gather, first.forward);
  if (training_.framework.keeps_gathered_inputs && !drops_products_)
    block.kept_bytes += (states_ - own_states_) * input_width_;
  send(backward,
       {{ProcessGroup::tensor_overlapped, split ? Operation::reduce_scatter : Operation::all_reduce,
         states_}},
       first.backward);
  return multiply_dense(matrices, narrow);
}

void TransformerBlock::leave_tensor_region(Seconds last_product) {
  if (!training_.sequence_parallel)
    return send(forward, {{ProcessGroup::tensor, Operation::all_reduce, states_}});
  send_in_pieces(forward, Operation::reduce_scatter, last_product);
  send_in_pieces(backward, Operation::all_gather, last_product);
}

/// The loss is taken in 32 bits: a cast, then passes for the maximum, the powers and their sum.
void TransformerBlock::predict() {
  const Matrix matrix = model_.output(tensor_);
  enter_tensor_region({matrix}, false);
  const double logits = tokens_ * matrix.outputs;
  const bool fused = training_.framework.fused_loss;
  compute(streaming(logits, fused ? 3 * width_ : width_ + 20, fused ? 2 * width_ : width_ + 12));
  block.kept_bytes = 2 * width_ * own_states_;
  block.loss_bytes = training_.framework.loss_bytes * logits;
}

void TransformerBlock::norm_and_residual() {
  elementwise(own_states_, 2 * width_, 5 * width_);
  elementwise(own_states_, 3 * width_ + mask_, 3 * width_ + mask_ * (2 * width_ + 1));
  block.kept_bytes += own_states_ * (width_ + (drops_products_ ? 0 : input_width_ + mask_));
}

/// Between the two matrices of a feed-forward network.
void TransformerBlock::activation(double tokens, const std::vector<Matrix>& matrices) {
  const double before = matrices[0].outputs;
  const double after = matrices[1].inputs;
  elementwise(tokens * width_, before + after, 2 * before + after);
  double bytes = width_ * before + input_width_ * after;
  if (drops_products_) bytes = width_ * before / 2;
  block.kept_bytes += tokens * bytes;
}

void TransformerBlock::feed_forward(const std::vector<Matrix>& matrices) {
  const Seconds last = enter_tensor_region(matrices)[1];
  activation(tokens_, matrices);
  leave_tensor_region(last);
}

}  // namespace collsim
