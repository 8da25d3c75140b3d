#include "sim/workloads/training/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/workloads/training/block_builder.hpp"

namespace collsim {
namespace {

// The collectives and the stored activations are Megatron-LM's (Korthikanti et al.,
// arXiv:2205.05198, sections 4 and 5). Context parallelism gathers keys and values, as Llama 3's
// does (arXiv:2407.21783, section 3.3.2). Latent attention, fp8 and DeepEP are DeepSeek-V3's
// (arXiv:2412.19437, sections 3.2 and 3.3).

using enum Operation;

/// How many of `places` are expected to hold one or more of a token's experts.
double places_reached(double places, int experts) {
  return places * (1 - std::pow(1 - 1 / places, experts));
}

/// Tells a builder what a transformer does.
class TransformerBlock : BlockBuilder {
 public:
  TransformerBlock(const Training& training, Stretch stretch)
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

  Block embedding() && {
    block.weights.dense = weights_in({model_.output(tensor_)});
    elementwise(states_, 2 * width_, 3 * width_);
    leave_tensor_region({});
    return std::move(*this).finish();
  }

  Block output() && {
    predict();
    if (model_.tied_embeddings && training_.parallelism.pipeline == 1) block.weights = {};
    return std::move(*this).finish();
  }

  Block prediction() && {
    predict();
    block.weights = {};
    multiply_dense({model_.prediction_input(tensor_)});
    return std::move(*this).finish();
  }

  Block dense_layer() && {
    attention();
    feed_forward(model_.feed_forward(model_.ffn, tensor_));
    norm_and_residual();
    return finished_layer();
  }

  Block expert_layer(double load) && {
    attention();
    const Parallelism& ways = training_.parallelism;
    if (ways.expert == 1 && ways.expert_tensor == tensor_) {
      enter_tensor_region(model_.beside_experts(tensor_));
      experts(load);
      if (model_.shared_experts > 0) activation(tokens_, model_.beside_experts(tensor_), true);
      leave_tensor_region({});
    } else {
      routed_experts(load);
    }
    norm_and_residual();
    return finished_layer();
  }

 private:
  void communicate(Transfer transfer, Operation backward_op) {
    send(forward, {transfer});
    transfer.op = backward_op;
    send(backward, {transfer});
  }

  /// Gives each one's time forward.
  std::vector<Seconds> multiply_dense(const std::vector<Matrix>& matrices, bool narrow = true) {
    std::vector<Seconds> times;
    times.reserve(matrices.size());
    for (const auto& [inputs, outputs] : matrices) {
      times.push_back(multiply_weights({tokens_, outputs, inputs}, narrow));
      if (drops_products_ && matrices.size() > 1) recompute(times.back() / 2);
    }
    block.weights.dense += weights_in(matrices);
    return times;
  }

  [[nodiscard]] bool overlaps_tensor() const {
    return training_.overlaps_tensor && training_.sequence_parallel;
  }

  /// A collective in pieces, each beside the product of another: all but one piece are hidden.
  void send_in_pieces(Side& side, Operation op, Seconds product) {
    const Seconds beside = overlaps_tensor() ? product * (tensor_ - 1) / tensor_ : Seconds{};
    send(side,
         {{beside > Seconds{} ? ProcessGroup::tensor_overlapped : ProcessGroup::tensor, op,
           states_}},
         beside);
  }

  /// Backward, the input's gradient is reduced while that of the first matrix is computed.
  std::vector<Seconds> enter_tensor_region(const std::vector<Matrix>& matrices,
                                           bool narrow = true) {
    const auto [inputs, outputs] = matrices.front();
    const GpuCompute& gpu = training_.gpu;
    const double peak =
        narrow ? gpu.peak_flops_per_s * gpu.weights_efficiency : gpu.attention_flops_per_s;
    const PassTimes first{gpu.multiply({tokens_, outputs, inputs}, peak, width_),
                          gpu.multiply({inputs, outputs, tokens_}, peak, width_)};
    const bool split = training_.sequence_parallel;
    if (split) send_in_pieces(forward, all_gather, first.forward);
    send(backward,
         {{ProcessGroup::tensor_overlapped, split ? reduce_scatter : all_reduce, states_}},
         first.backward);
    return multiply_dense(matrices, narrow);
  }

  void leave_tensor_region(Seconds last_product) {
    if (!training_.sequence_parallel)
      return send(forward, {{ProcessGroup::tensor, all_reduce, states_}});
    send_in_pieces(forward, reduce_scatter, last_product);
    send_in_pieces(backward, all_gather, last_product);
  }

  /// The loss is taken in 32 bits: a cast, then passes for the maximum, the powers and their sum.
  void predict() {
    const Matrix matrix = model_.output(tensor_);
    enter_tensor_region({matrix}, false);
    const double logits = tokens_ * matrix.outputs;
    const bool fused = training_.framework.fused_loss;
    compute(streaming(logits, fused ? 3 * width_ : width_ + 20, fused ? 2 * width_ : width_ + 12));
    block.kept_bytes = (fused ? width_ : 4) * logits + 2 * width_ * own_states_;
  }

  void norm_and_residual() {
    elementwise(own_states_, 2 * width_, 5 * width_);
    elementwise(own_states_, 3 * width_ + mask_, 3 * width_ + mask_ * (2 * width_ + 1));
    block.kept_bytes += own_states_ * (width_ + (drops_products_ ? 0 : input_width_ + mask_));
  }

  /// Between the two matrices of a feed-forward network. Experts in fp8 keep only its input.
  void activation(double tokens, const std::vector<Matrix>& matrices, bool of_experts) {
    const double before = matrices[0].outputs;
    const double after = matrices[1].inputs;
    elementwise(tokens * width_, before + after, 2 * before + after);
    double bytes = width_ * before + input_width_ * after;
    if (of_experts && training_.multiplies_in_fp8) bytes = before;
    if (drops_products_) bytes = width_ * before / 2;
    block.kept_bytes += tokens * bytes;
  }

  void feed_forward(const std::vector<Matrix>& matrices, bool of_experts = false) {
    const Seconds last = enter_tensor_region(matrices)[1];
    activation(tokens_, matrices, of_experts);
    leave_tensor_region(last);
  }

  void attention() {
    const HeadWidths own = model_.head_widths(tensor_);
    const std::vector<Seconds> products = enter_tensor_region(model_.attention(tensor_));
    // Models with gates have rotary positions.
    if (model_.gated) elementwise(tokens_ * (own.queries + own.keys), 2 * width_, 2 * width_);
    const double bytes = tokens_ * width_ * (own.queries + own.keys + own.values + own.outputs);
    if (const auto& latent = model_.latent) {
      block.kept_bytes +=
          tokens_ * width_ * (own.outputs + latent->query + latent->key_value + latent->rope);
      block.recomputed_bytes += bytes;
      if (training_.recompute != Recompute::full) recompute(products[1] + products[2]);
    } else {
      block.kept_bytes += bytes;
    }
    const int ways = training_.parallelism.context;
    const Transfer keys{ProcessGroup::context, all_gather,
                        tokens_ * ways * (own.keys + own.values)};
    const Transfer gradients{keys.group, reduce_scatter, keys.elements};
    const std::vector<PassTimes> kernels =
        training_.flash_attention ? fused_attention(own, bytes) : plain_attention(own);
    // In a ring, each block of keys travels while the one before it is used.
    PassTimes beside;
    for (const PassTimes& kernel : training_.ring_attention ? kernels : std::vector<PassTimes>{}) {
      beside.forward += kernel.forward * (ways - 1) / ways;
      beside.backward += kernel.backward * (ways - 1) / ways / 2;
    }
    send(forward, {keys}, beside.forward);
    send(backward, {gradients}, beside.backward);
    const bool again = !training_.flash_attention && training_.recompute == Recompute::selective;
    for (const PassTimes& kernel : kernels) {
      compute(kernel);
      if (again) recompute(kernel.forward);
    }
    send(backward, {keys}, beside.backward);  // only a GPU's own are kept
    norm_and_residual();
    leave_tensor_region(products.back());
  }

  /// It skips the masked half, and backward computes the scores again (Dao, arXiv:2307.08691).
  /// Tiles on the diagonal, and each row's start and end, cost as much as this many more keys.
  [[nodiscard]] std::vector<PassTimes> fused_attention(const HeadWidths& own, double bytes) const {
    constexpr double wasted_keys = 384;
    const GpuCompute& gpu = training_.gpu;
    const double keys = training_.sequence_length + wasted_keys * training_.parallelism.context;
    const double flops = tokens_ * keys * (own.queries + own.outputs);
    const double rate = gpu.attention_flops_per_s * (training_.framework.portable_attention
                                                         ? gpu.portable_attention_efficiency
                                                         : gpu.attention_efficiency);
    return {{gpu.kernel(flops, rate, bytes), gpu.kernel(2.5 * flops, rate, 2 * bytes)}};
  }

  std::vector<PassTimes> plain_attention(const HeadWidths& own) {
    const double keys = training_.sequence_length;
    const double queries = keys / training_.parallelism.context;
    const double batch = own.heads * training_.micro_batch;
    const double scores = batch * queries * keys;
    const double peak = training_.gpu.attention_flops_per_s;
    std::vector kernels{multiplying({queries, keys, own.queries / own.heads, batch}, peak),
                        streaming(scores, 2 * width_, 3 * width_),
                        multiplying({queries, own.outputs / own.heads, keys, batch}, peak)};
    if (model_.dropout) kernels.push_back(streaming(scores, 2 * width_ + 1, 2 * width_ + 1));
    (training_.recompute == Recompute::selective ? block.recomputed_bytes : block.kept_bytes) +=
        scores * (width_ + mask_ * (width_ + 1));
    return kernels;
  }

  /// Each GPU of a tensor group routes its own share of the tokens.
  void routed_experts(double load) {
    const Transfer rejoin{ProcessGroup::tensor, all_gather, states_};
    if (model_.shared_experts > 0) {
      feed_forward(model_.beside_experts(tensor_), true);
    } else {
      multiply_dense(model_.beside_experts(tensor_), false);
    }
    if (!training_.sequence_parallel) send(backward, {rejoin});
    route(forward, true);
    route(backward, false);
    const double arrived = arrivals(load) * model_.hidden;
    communicate({ProcessGroup::expert_tensor, all_gather, arrived}, reduce_scatter);
    experts(load);
    communicate({ProcessGroup::expert_tensor, reduce_scatter, arrived}, all_gather);
    route(forward, false);
    route(backward, true);
    if (!training_.sequence_parallel) send(forward, {rejoin});
  }

  /// An all-to-all of what every GPU gets, and then the surplus of the busiest, who is the root.
  /// DeepEP sends a token once to each domain, and from there once to each GPU.
  void route(Side& side, bool to_experts) {
    const double light = training_.expert_load(false);
    const int chosen = model_.experts_per_token;
    const double once = states_ / tensor_;
    std::vector<Transfer> transfers{{ProcessGroup::expert, all_to_all, once * chosen * light}};
    if (training_.dispatch == Dispatch::deepep) {
      constexpr double with_scales = 1 + 4.0 / 128;
      const double sent =
          once * light * (to_experts && training_.multiplies_in_fp8 ? with_scales / 2 : 1);
      const int domains = size_of(ProcessGroup::expert_far, training_);
      const int open = std::min(domains, model_.nodes_per_token.value_or(domains));
      const int gpus = open * size_of(ProcessGroup::expert_near, training_);
      transfers = {{ProcessGroup::expert_far, all_to_all, sent * places_reached(open, chosen)},
                   {ProcessGroup::expert_near, all_to_all, sent * places_reached(gpus, chosen)}};
    }
    const Transfer surplus{ProcessGroup::expert, to_experts ? gather : scatter,
                           once * chosen * (training_.expert_load(true) - light)};
    for (const auto& some : {transfers, {surplus}})
      training_.overlaps_experts ? send_detached(side, some) : send(side, some);
  }

  /// The tokens that one GPU's experts work on.
  [[nodiscard]] double arrivals(double load) const {
    return tokens_ / tensor_ * training_.parallelism.expert_tensor * model_.experts_per_token *
           load;
  }

  void experts(double load) {
    const int split = training_.parallelism.expert_tensor;
    const double own = 1.0 * model_.experts / training_.parallelism.expert;
    const double arrived = arrivals(load);
    const Framework& framework = training_.framework;
    const auto matrices = model_.feed_forward(model_.expert_ffn, split);
    for (const auto& [inputs, outputs] : matrices)
      multiply_weights({arrived / own, outputs, inputs, own}, true);
    block.weights.expert = own * weights_in(matrices);
    activation(arrived, matrices, true);
    // Tokens are copied into their experts' order, and back. A plain all-to-all needs them in the
    // order of GPUs first, and its sizes on the host.
    const bool sorts_twice =
        training_.dispatch == Dispatch::all_to_all && training_.parallelism.expert > 1;
    const int sorts = sorts_twice ? 2 : 1;
    const double copies = arrived * model_.hidden / split;
    compute(streaming(copies * sorts, 4 * width_, 4 * width_));
    block.kept_bytes += copies * input_width_;
    compute({framework.routing_time * sorts, framework.routing_time * sorts});
  }

  Block finished_layer() {
    Block layer = std::move(*this).finish();
    if (training_.recompute != Recompute::full) return layer;
    layer.backward.insert(layer.backward.begin(), layer.forward.begin(), layer.forward.end());
    layer.recomputed_bytes += std::exchange(layer.kept_bytes, own_states_ * width_);
    return layer;
  }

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

Stretch stretch_to_measured(Training training) {
  training.recompute = Recompute::none;
  training.framework.overlap_slowdown = 0;
  PassTimes mean;
  const auto weigh = [&](const Block& layer, int count) {
    mean.forward += work_in(layer.forward) * count / training.model.layers;
    mean.backward += work_in(layer.backward) * count / training.model.layers;
  };
  const int sparse = training.model.expert_layers();
  weigh(TransformerBlock{training, {}}.dense_layer(), training.model.layers - sparse);
  if (sparse > 0) weigh(TransformerBlock{training, {}}.expert_layer(1), sparse);
  return {training.layer_times->forward / mean.forward,
          training.layer_times->backward / mean.backward};
}

}  // namespace

Seconds work_in(std::span<const Action> actions) {
  Seconds work{};
  for (const Action& action : actions) work += action.work;
  return work;
}

Blocks blocks_of(const Training& training, bool hot) {
  const double pace = training.gpu.slowest_of(training.parallelism.gpus());
  const Stretch ends{pace, pace};
  const Stretch layers = training.layer_times ? stretch_to_measured(training) : ends;
  Blocks blocks{.embedding = TransformerBlock{training, ends}.embedding(),
                .dense_layer = TransformerBlock{training, layers}.dense_layer(),
                .output = TransformerBlock{training, ends}.output()};
  if (training.model.expert_layers() > 0)
    blocks.expert_layer =
        TransformerBlock{training, layers}.expert_layer(training.expert_load(hot));
  if (training.model.mtp_layers > 0)
    blocks.prediction = TransformerBlock{training, ends}.prediction();
  return blocks;
}

}  // namespace collsim
