// Context parallelism gathers keys and values, as Llama 3's does (arXiv:2407.21783, section 3.3.2).

#include "sim/workloads/training/transformer_block.hpp"

namespace collsim {

void TransformerBlock::attention(const Layer& kind) {
  const HeadWidths own = kind.head_widths(tensor_);
  const std::vector<Seconds> products =
      enter_tensor_region(kind.projections(model_.hidden, tensor_));
  multiply_dense(kind.indexer(model_.hidden));
  // Models with gates have rotary positions.
  if (model_.gated) elementwise(tokens_ * (own.queries + own.keys), 2 * width_, 2 * width_);
  const double bytes = tokens_ * width_ * own.all();
  block.kept_bytes += bytes;
  if (const auto& latent = kind.latent) {
    block.kept_bytes += tokens_ * width_ * (latent->query + latent->key_value + latent->rope);
    if (training_.recompute == Recompute::selective) {
      const double expanded = bytes - tokens_ * width_ * own.outputs;
      block.kept_bytes -= expanded;
      block.recomputed_bytes += expanded;
      recompute(products[1] + products[2]);
    }
  }
  if (kind.output_gate) {
    elementwise(tokens_ * own.outputs, 3 * width_, 5 * width_);
    block.kept_bytes += 2 * tokens_ * width_ * own.outputs;
  }
  const int ways = training_.parallelism.context;
  const Transfer keys{ProcessGroup::context, Operation::all_gather,
                      tokens_ * ways * (own.keys + own.values)};
  const Transfer gradients{keys.group, Operation::reduce_scatter, keys.elements};
  // Others' keys and their gradients: two blocks of a ring, or else all.
  const int visitors = training_.ring_attention ? std::min(ways - 1, 2) : ways - 1;
  block.buffer_bytes += 2 * width_ * keys.elements * visitors / ways;
  const bool fused = training_.flash_attention || kind.sparse;
  const std::vector<PassTimes> kernels =
      fused ? fused_attention(kind, bytes) : plain_attention(own);
  // In a ring, each block of keys travels while the one before it is used.
  PassTimes beside;
  for (const PassTimes& kernel : training_.ring_attention ? kernels : std::vector<PassTimes>{}) {
    beside.forward += kernel.forward * (ways - 1) / ways;
    beside.backward += kernel.backward * (ways - 1) / ways / 2;
  }
  send(forward, {keys}, beside.forward);
  send(backward, {gradients}, beside.backward);
  const bool again = !fused && training_.recompute == Recompute::selective;
  for (const PassTimes& kernel : kernels) {
    compute(kernel);
    if (again) recompute(kernel.forward);
  }
  send(backward, {keys}, beside.backward);  // only a GPU's own are kept
  norm_and_residual();
  leave_tensor_region(products.back());
}

/// A fused kernel. Backward it works out its scores again (Dao, arXiv:2307.08691).
PassTimes TransformerBlock::scanning(double flops, double bytes, double efficiency) const {
  const GpuCompute& gpu = training_.gpu;
  const double rate = gpu.attention_flops_per_s * efficiency;
  return {gpu.kernel(flops, rate, bytes), gpu.kernel(2.5 * flops, rate, 2 * bytes)};
}

/// It skips what is masked. Tiles on the mask's edge, and each row's start and end, cost as much as
/// `wasted_keys` more, for each GPU's block of keys that a query sees.
std::vector<PassTimes> TransformerBlock::fused_attention(const Layer& kind, double bytes) const {
  constexpr double wasted_keys = 192;
  const double length = training_.sequence_length;
  const double seen = kind.keys_seen(length);
  const double ways = training_.parallelism.context;
  const double blocks_seen = std::min(ways, 1 + 2 * ways * seen / length);
  const double waste = 1 + wasted_keys * blocks_seen / seen;
  const double flops = kind.mixing_flops(length, tensor_) * waste + kind.indexing_flops(length);
  const GpuCompute& gpu = training_.gpu;
  return {scanning(tokens_ * flops, bytes,
                   training_.framework.portable_attention ? gpu.portable_attention_efficiency
                                                          : gpu.attention_efficiency)};
}

std::vector<PassTimes> TransformerBlock::plain_attention(const HeadWidths& own) {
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

// Context parallelism trades each GPU's share of the sequence for a share of the heads, and back.
void TransformerBlock::recurrence(const Layer& kind) {
  const HeadWidths own = kind.head_widths(tensor_);
  const std::vector<Seconds> products =
      enter_tensor_region(kind.projections(model_.hidden, tensor_));
  communicate({ProcessGroup::context, Operation::all_to_all, tokens_ * own.all()},
              Operation::all_to_all);
  const double convolved = own.all() - own.outputs;
  elementwise(tokens_ * convolved, 2 * width_, 3 * width_);
  // Each chunk's state is written and read again, in 32 bits.
  const double bytes =
      tokens_ * (width_ * own.all() + 8 * own.outputs * kind.state_size / scan_chunk);
  compute(scanning(tokens_ * kind.mixing_flops(training_.sequence_length, tensor_), bytes,
                   training_.gpu.portable_attention_efficiency));
  elementwise(tokens_ * own.outputs, 3 * width_, 5 * width_);  // the gated norm
  block.kept_bytes += tokens_ * width_ * (own.all() + convolved + 2 * own.outputs);
  communicate({ProcessGroup::context, Operation::all_to_all, tokens_ * own.outputs},
              Operation::all_to_all);
  norm_and_residual();
  leave_tensor_region(products.back());
}

}  // namespace collsim
