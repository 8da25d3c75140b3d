#include "sim/workloads/training/block_builder.hpp"

#include <algorithm>

namespace collsim {
namespace {

Seconds longest_of(const std::vector<Transfer>& transfers, const Training& training) {
  Seconds longest{};
  for (const Transfer& transfer : transfers)
    longest = std::max(longest, estimated_time(transfer, training));
  return longest;
}

}  // namespace

void BlockBuilder::add_work(Side& side, Seconds work, double kernels) const {
  if (side.actions.empty() || !side.actions.back().transfers.empty()) side.actions.emplace_back();
  side.actions.back().work += work;
  const Framework& framework = training_.framework;
  side.issuing += Seconds{framework.host_time} * kernels * framework.elementwise_traffic;
}

void BlockBuilder::compute(PassTimes times) {
  add_work(forward, times.forward * stretch_.forward, 1);
  add_work(backward, times.backward * stretch_.backward, 2);
}

void BlockBuilder::recompute(Seconds forward_work) {
  add_work(backward, forward_work * stretch_.forward, 1);
}

PassTimes BlockBuilder::streaming(double elements, double forward_bytes,
                                  double backward_bytes) const {
  return {training_.gpu.stream(elements * forward_bytes),
          training_.gpu.stream(elements * backward_bytes)};
}

void BlockBuilder::elementwise(double elements, double forward_bytes, double backward_bytes) {
  const Framework& framework = training_.framework;
  const PassTimes times =
      streaming(elements * framework.elementwise_traffic, forward_bytes, backward_bytes);
  compute(times);
  if (framework.recomputes_products && training_.recompute == Recompute::selective)
    recompute(times.forward);
}

PassTimes BlockBuilder::multiplying(const Product& product, double peak) const {
  const GpuCompute& gpu = training_.gpu;
  const int width = width_of(training_.type);
  const auto [m, n, k, batch] = product;
  return {gpu.multiply(product, peak, width), gpu.multiply({m, k, n, batch}, peak, width) +
                                                  gpu.multiply({k, n, m, batch}, peak, width)};
}

Seconds BlockBuilder::multiply_weights(const Product& product, bool narrow) {
  const GpuCompute& gpu = training_.gpu;
  const auto [m, n, k, batch] = product;
  const bool casts = narrow && training_.multiplies_in_fp8;
  const double peak =
      casts ? gpu.peak_flops_per_s * gpu.weights_efficiency : gpu.attention_flops_per_s;
  PassTimes times = multiplying(product, peak);
  block.for_weights +=
      gpu.multiply({k, n, m, batch}, peak, width_of(training_.type)) * stretch_.backward;
  if (casts) {
    // A cast reads 2 bytes, and writes 1 by rows and 1 by columns: the input's forward, and the
    // output's gradient's backward.
    const PassTimes casting = streaming(4 * m * batch * training_.framework.cast_traffic, k, n);
    times = {times.forward + casting.forward, times.backward + casting.backward};
  }
  if (const double passes = 2 * training_.framework.weight_traffic; passes > 0) {
    const Seconds adding = gpu.stream(passes * k * n * batch * width_of(training_.gradient_type));
    times.backward += adding;
    block.for_weights += adding * stretch_.backward;
  }
  compute(times);
  if (narrow) widest_ = std::max(widest_, m * batch * (k + n));
  return times.forward;
}

void BlockBuilder::drop_empty(std::vector<Transfer>& transfers) const {
  std::erase_if(transfers, [&](const Transfer& one) {
    return one.elements == 0 || size_of(one.group, training_) == 1;
  });
}

// A collective's kernel takes some of the multiprocessors, and of the memory's bandwidth.
void BlockBuilder::charge_overlap(Side& side, const std::vector<Transfer>& transfers,
                                  Seconds beside) {
  const Seconds lost =
      std::min(beside, longest_of(transfers, training_)) * training_.framework.overlap_slowdown;
  if (lost > Seconds{}) add_work(side, lost, 0);
}

void BlockBuilder::send(Side& side, std::vector<Transfer> transfers, Seconds beside) {
  drop_empty(transfers);
  if (transfers.empty()) return;
  beside *= &side == &forward ? stretch_.forward : stretch_.backward;
  charge_overlap(side, transfers, beside);
  side.hiding += beside;
  side.issuing += training_.framework.call_time * std::ssize(transfers);
  side.actions.push_back({beside, std::move(transfers)});
}

void BlockBuilder::send_detached(Side& side, std::vector<Transfer> transfers) {
  drop_empty(transfers);
  if (transfers.empty()) return;
  charge_overlap(side, transfers, Seconds::max());
  side.issuing += training_.framework.call_time * std::ssize(transfers);
  side.actions.push_back({{}, std::move(transfers), true});
}

// The host issues kernels ahead of the GPU, so its time is a floor and no sum.
void BlockBuilder::settle(Side& side) const {
  Seconds plain{};
  Seconds blocked{};
  for (const Action& action : side.actions) {
    if (action.transfers.empty()) plain += action.work;
    if (!action.detached)
      blocked += std::max(longest_of(action.transfers, training_) - action.work, Seconds{});
  }
  const Seconds issuing = training_.layer_times ? Seconds{} : side.issuing;
  const Seconds left = std::max(std::max(plain, issuing - blocked) - side.hiding, Seconds{});
  for (Action& action : side.actions) {
    if (action.transfers.empty() && plain > Seconds{}) action.work *= left / plain;
  }
  std::ranges::stable_partition(side.actions, &Action::detached);
}

Block BlockBuilder::finish() && {
  std::ranges::reverse(backward.actions);
  settle(forward);
  settle(backward);
  // The weights' gradients pass through the type of the products, beside the widest one's own.
  block.buffer_bytes += (block.weights.all() + widest_) * width_of(training_.type);
  block.forward = std::move(forward.actions);
  block.backward = std::move(backward.actions);
  return std::move(block);
}

}  // namespace collsim
