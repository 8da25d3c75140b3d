// The collectives and the stored activations are Megatron-LM's (Korthikanti et al.,
// arXiv:2205.05198, sections 4 and 5). Context parallelism gathers keys and values, as Llama 3's
// does (arXiv:2407.21783, section 3.3.2).
#include "sim/workloads/training/blocks.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace collsim {
namespace {

/// Modelled compute is multiplied by these, to meet measured times.
struct Stretch {
  double forward = 1;
  double backward = 1;
};

/// Is told the forward pass in order, and grows the backward pass from its end.
class BlockBuilder {
 public:
  explicit BlockBuilder(const Training& training, Stretch stretch = {})
      : training_{training},
        model_{training.model},
        gpu_{training.gpu},
        stretch_{stretch},
        tensor_{training.parallelism.tensor},
        width_{width_of(training.type)},
        mask_{training.model.dropout ? 1 : 0},
        tokens_{training.tokens()},
        states_{tokens_ * model_.hidden},
        own_states_{training.sequence_parallel ? states_ / tensor_ : states_} {}

  Block embedding() && {
    block_.weights.dense = weights_in({model_.output(tensor_)});
    elementwise(states_, 2 * width_, 3 * width_);
    leave_tensor_region();
    return finished();
  }

  Block output() && {
    const Matrix matrix = model_.output(tensor_);
    enter_tensor_region({matrix});
    // The loss is taken in 32 bits: a cast, then passes for the maximum, the powers and their sum.
    const double logits = tokens_ * matrix.outputs;
    elementwise(logits, width_ + 20, width_ + 12);
    block_.kept_bytes = 4 * logits + 2 * width_ * own_states_;
    if (model_.tied_embeddings && training_.parallelism.pipeline == 1) block_.weights = {};
    return finished();
  }

  Block dense_layer() && {
    attention();
    const auto matrices = model_.feed_forward(model_.ffn, tensor_);
    enter_tensor_region(matrices);
    activation(tokens_, matrices);
    norm_and_residual();
    leave_tensor_region();
    return finished_layer();
  }

  Block expert_layer(double load) && {
    attention();
    if (training_.parallelism.expert == 1) {
      enter_tensor_region(model_.beside_experts(tensor_));
      experts(load);
      leave_tensor_region();
      return finished_layer();
    }
    // Each GPU of a tensor group routes its own share of the tokens.
    const double arrived = states_ * (load * model_.experts_per_token + model_.shared_experts);
    const Transfer rejoin{ProcessGroup::tensor, Operation::all_gather, states_};
    if (!training_.sequence_parallel) add(block_.backward, rejoin);
    route(Operation::gather, Operation::scatter);
    communicate({ProcessGroup::tensor, Operation::all_gather, arrived}, Operation::reduce_scatter);
    multiply_dense(model_.beside_experts(tensor_));
    experts(load);
    communicate({ProcessGroup::tensor, Operation::reduce_scatter, arrived}, Operation::all_gather);
    route(Operation::scatter, Operation::gather);
    if (!training_.sequence_parallel) add(block_.forward, rejoin);
    return finished_layer();
  }

 private:
  void add(std::vector<Action>& actions, const Transfer& transfer) const {
    if (size_of(transfer.group, training_) == 1 || transfer.elements == 0) return;
    actions.push_back({.transfer = transfer});
  }

  static void add(std::vector<Action>& actions, Seconds work) {
    if (actions.empty() || actions.back().transfer) actions.emplace_back();
    actions.back().work += work;
  }

  void compute(PassTimes times) {
    add(block_.forward, times.forward * stretch_.forward);
    add(block_.backward, times.backward * stretch_.backward);
  }

  void communicate(Transfer transfer, Operation backward) {
    add(block_.forward, transfer);
    transfer.op = backward;
    add(block_.backward, transfer);
  }

  [[nodiscard]] PassTimes streaming(double elements, double forward, double backward) const {
    return {gpu_.stream(elements * forward), gpu_.stream(elements * backward)};
  }

  /// Given the bytes that each pass reads and writes for an element.
  void elementwise(double elements, double forward, double backward) {
    compute(streaming(elements, forward, backward));
  }

  /// Backward there is a product for the gradient of each factor.
  [[nodiscard]] PassTimes multiplying(const Product& product, double peak) const {
    const auto [m, n, k, batch] = product;
    return {gpu_.multiply(product, peak, width_),
            gpu_.multiply({m, k, n, batch}, peak, width_) +
                gpu_.multiply({k, n, m, batch}, peak, width_)};
  }

  void multiply_dense(const std::vector<Matrix>& matrices) {
    for (const auto& [inputs, outputs] : matrices) {
      compute(multiplying({tokens_, outputs, inputs}, gpu_.peak_flops_per_s));
    }
    block_.weights.dense += weights_in(matrices);
  }

  /// Backward, the input's gradient is reduced while that of the first matrix is computed.
  void enter_tensor_region(const std::vector<Matrix>& matrices) {
    if (tensor_ == 1) return multiply_dense(matrices);
    const bool split = training_.sequence_parallel;
    if (split) add(block_.forward, {ProcessGroup::tensor, Operation::all_gather, states_});
    const auto [inputs, outputs] = matrices.front();
    const Seconds beside =
        gpu_.multiply({inputs, outputs, tokens_}, gpu_.peak_flops_per_s, width_) *
        stretch_.backward;
    block_.backward.push_back(
        {beside, Transfer{ProcessGroup::tensor_overlapped,
                          split ? Operation::reduce_scatter : Operation::all_reduce, states_}});
    multiply_dense(matrices);
    block_.backward.back().work -= beside;
  }

  void leave_tensor_region() {
    if (training_.sequence_parallel) {
      communicate({ProcessGroup::tensor, Operation::reduce_scatter, states_},
                  Operation::all_gather);
    } else {
      add(block_.forward, {ProcessGroup::tensor, Operation::all_reduce, states_});
    }
  }

  /// They lie outside the tensor region, but are timed in it, which saves an operation.
  void norm_and_residual() {
    elementwise(own_states_, 2 * width_, 5 * width_);
    elementwise(own_states_, 3 * width_ + mask_, 3 * width_ + mask_ * (2 * width_ + 1));
    block_.kept_bytes += own_states_ * (2 * width_ + mask_);
  }

  /// Between the two matrices of a feed-forward network.
  void activation(double tokens, const std::vector<Matrix>& matrices) {
    const double before = matrices[0].outputs;
    const double after = matrices[1].inputs;
    elementwise(tokens * width_, before + after, 2 * before + after);
    block_.kept_bytes += tokens * width_ * (before + after);
  }

  void attention() {
    const HeadWidths own = model_.head_widths(tensor_);
    enter_tensor_region(model_.attention(tensor_));
    const Transfer keys{ProcessGroup::context, Operation::all_gather,
                        tokens_ * training_.parallelism.context * (own.keys + own.values)};
    communicate(keys, Operation::reduce_scatter);
    const double bytes = tokens_ * width_ * (own.queries + own.keys + own.values + own.outputs);
    block_.kept_bytes += bytes;
    if (training_.flash_attention) {
      fused_attention(own, bytes);
    } else {
      plain_attention(own);
    }
    add(block_.backward, keys);  // only a GPU's own are kept
    norm_and_residual();
    leave_tensor_region();
  }

  /// It skips the masked half, and backward computes the scores again (Dao, arXiv:2307.08691).
  void fused_attention(const HeadWidths& own, double bytes) {
    const double flops = tokens_ * training_.sequence_length * (own.queries + own.outputs);
    const double rate = gpu_.attention_flops_per_s * gpu_.attention_efficiency;
    compute({gpu_.kernel(flops, rate, bytes), gpu_.kernel(2.5 * flops, rate, 2 * bytes)});
  }

  void plain_attention(const HeadWidths& own) {
    const double keys = training_.sequence_length;
    const double queries = keys / training_.parallelism.context;
    const double batch = own.heads * training_.micro_batch;
    const double scores = batch * queries * keys;
    const double peak = gpu_.attention_flops_per_s;
    std::vector kernels{multiplying({queries, keys, own.queries / own.heads, batch}, peak),
                        streaming(scores, 2 * width_, 3 * width_),
                        multiplying({queries, own.outputs / own.heads, keys, batch}, peak)};
    if (model_.dropout) kernels.push_back(streaming(scores, 2 * width_ + 1, 2 * width_ + 1));
    const bool again = training_.recompute == Recompute::selective;
    for (const PassTimes& kernel : kernels) {
      compute(kernel);
      if (again) add(block_.backward, kernel.forward * stretch_.forward);
    }
    (again ? block_.recomputed_bytes : block_.kept_bytes) +=
        scores * (width_ + mask_ * (width_ + 1));
  }

  /// An all-to-all of what every GPU gets, and then the surplus of the busiest, who is the root.
  void route(Operation surplus, Operation surplus_backward) {
    const double routed = states_ * model_.experts_per_token / tensor_;
    const double light = training_.expert_load(false);
    communicate({ProcessGroup::expert, Operation::all_to_all, routed * light},
                Operation::all_to_all);
    communicate({ProcessGroup::expert, surplus, routed * (training_.expert_load(true) - light)},
                surplus_backward);
  }

  void experts(double load) {
    const double own = 1.0 * model_.experts / training_.parallelism.expert;
    const double arrived = tokens_ * model_.experts_per_token * load;
    const auto matrices = model_.feed_forward(model_.expert_ffn, tensor_);
    for (const auto& [inputs, outputs] : matrices) {
      compute(multiplying({arrived / own, outputs, inputs, own}, gpu_.peak_flops_per_s));
    }
    block_.weights.expert = own * weights_in(matrices);
    activation(arrived + tokens_ * model_.shared_experts, matrices);
    // Tokens are copied into their experts' order, and back.
    const double copies = arrived * model_.hidden / tensor_;
    elementwise(copies, 4 * width_, 4 * width_);
    block_.kept_bytes += copies * width_;
    norm_and_residual();
  }

  Block finished() {
    std::ranges::reverse(block_.backward);
    return std::move(block_);
  }

  Block finished_layer() {
    Block layer = finished();
    if (training_.recompute != Recompute::full) return layer;
    layer.backward.insert(layer.backward.begin(), layer.forward.begin(), layer.forward.end());
    layer.recomputed_bytes = std::exchange(layer.kept_bytes, own_states_ * width_);
    return layer;
  }

  const Training& training_;
  const Transformer& model_;
  const GpuCompute& gpu_;
  Stretch stretch_;
  int tensor_;
  int width_;  // bytes in an element
  int mask_;   // bytes of dropout's mask for one
  double tokens_;
  double states_;      // elements that pass from layer to layer
  double own_states_;  // those that this GPU normalises
  Block block_;
};

Seconds work_in(std::span<const Action> actions) {
  Seconds work{};
  for (const Action& action : actions) work += action.work;
  return work;
}

Stretch stretch_to_measured(Training training) {
  if (!training.layer_times) return {};
  training.recompute = Recompute::none;
  PassTimes mean;
  const auto weigh = [&](const Block& layer, int count) {
    mean.forward += work_in(layer.forward) * count / training.model.layers;
    mean.backward += work_in(layer.backward) * count / training.model.layers;
  };
  const int sparse = training.model.expert_layers();
  weigh(BlockBuilder{training}.dense_layer(), training.model.layers - sparse);
  if (sparse > 0) weigh(BlockBuilder{training}.expert_layer(1), sparse);
  return {training.layer_times->forward / mean.forward,
          training.layer_times->backward / mean.backward};
}

}  // namespace

int size_of(ProcessGroup group, const Training& training) {
  switch (group) {
    case ProcessGroup::tensor:
    case ProcessGroup::tensor_overlapped: return training.parallelism.tensor;
    case ProcessGroup::context: return training.parallelism.context;
    case ProcessGroup::expert: return training.parallelism.expert;
    case ProcessGroup::weights:
    case ProcessGroup::gradients: return training.replicas();
    case ProcessGroup::expert_weights:
    case ProcessGroup::expert_gradients: return training.expert_replicas();
    default: return std::min(training.parallelism.pipeline, 2);
  }
}

Blocks blocks_of(const Training& training, bool hot) {
  const Stretch stretch = stretch_to_measured(training);
  Blocks blocks{.embedding = BlockBuilder{training}.embedding(),
                .dense_layer = BlockBuilder{training, stretch}.dense_layer(),
                .output = BlockBuilder{training}.output()};
  if (training.model.expert_layers() > 0) {
    blocks.expert_layer = BlockBuilder{training, stretch}.expert_layer(training.expert_load(hot));
  }
  return blocks;
}

}  // namespace collsim
