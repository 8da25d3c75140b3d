// The dispatch, with fp8 and DeepEP, is DeepSeek-V3's (arXiv:2412.19437, sections 3.2 and 3.3).

#include "sim/workloads/training/transformer_block.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

/// How many of `places` are expected to hold one or more of a token's experts.
double places_reached(double places, int experts) {
  return places * (1 - std::pow(1 - 1 / places, experts));
}

}  // namespace

void TransformerBlock::mixture_of_experts(double load) {
  const Parallelism& ways = training_.parallelism;
  if (ways.expert > 1 || ways.expert_tensor != tensor_) return routed_experts(load);
  enter_tensor_region(model_.beside_experts(tensor_));
  experts(load);
  if (model_.shared_ffn > 0) activation(tokens_, model_.beside_experts(tensor_));
  leave_tensor_region({});
}

/// Each GPU of a tensor group routes its own share of the tokens.
void TransformerBlock::routed_experts(double load) {
  const Transfer rejoin{ProcessGroup::tensor, Operation::all_gather, states_};
  if (model_.shared_ffn > 0) {
    feed_forward(model_.beside_experts(tensor_));
  } else {
    multiply_dense(model_.beside_experts(tensor_), false);
  }
  if (!training_.sequence_parallel) send(backward, {rejoin});
  route(forward, true);
  route(backward, false);
  const double arrived = arrivals(load) * model_.hidden;
  communicate({ProcessGroup::expert_tensor, Operation::all_gather, arrived},
              Operation::reduce_scatter);
  experts(load);
  communicate({ProcessGroup::expert_tensor, Operation::reduce_scatter, arrived},
              Operation::all_gather);
  route(forward, false);
  route(backward, true);
  if (!training_.sequence_parallel) send(forward, {rejoin});
}

/// An all-to-all of what every GPU gets, and then the surplus of the busiest, who is the root.
/// DeepEP sends a token once to each domain, and from there once to each GPU.
void TransformerBlock::route(Side& side, bool to_experts) {
  const double light = training_.expert_load(false);
  const int chosen = model_.experts_per_token;
  const double once = states_ / tensor_;
  std::vector<Transfer> transfers{
      {ProcessGroup::expert, Operation::all_to_all, once * chosen * light}};
  if (training_.dispatch == Dispatch::deepep) {
    constexpr double with_scales = 1 + 4.0 / 128;
    const double sent =
        once * light * (to_experts && training_.multiplies_in_fp8 ? with_scales / 2 : 1);
    const int domains = size_of(ProcessGroup::expert_far, training_);
    const int open = std::min(domains, model_.nodes_per_token.value_or(domains));
    const int gpus = open * size_of(ProcessGroup::expert_near, training_);
    transfers = {
        {ProcessGroup::expert_far, Operation::all_to_all, sent * places_reached(open, chosen)},
        {ProcessGroup::expert_near, Operation::all_to_all, sent * places_reached(gpus, chosen)}};
  }
  const Transfer surplus{ProcessGroup::expert, to_experts ? Operation::gather : Operation::scatter,
                         once * chosen * (training_.expert_load(true) - light)};
  for (const auto& some : {transfers, {surplus}})
    training_.overlaps_experts ? send_detached(side, some) : send(side, some);
}

/// The tokens that one GPU's experts work on.
double TransformerBlock::arrivals(double load) const {
  return tokens_ / tensor_ * training_.parallelism.expert_tensor * model_.experts_per_token * load;
}

void TransformerBlock::experts(double load) {
  const int split = training_.parallelism.expert_tensor;
  const double own = 1.0 * model_.experts / training_.parallelism.expert;
  const double arrived = arrivals(load);
  const Framework& framework = training_.framework;
  const auto matrices = model_.feed_forward(model_.expert_ffn, split);
  for (const auto& [inputs, outputs] : matrices)
    multiply_weights({arrived / own, outputs, inputs, own}, true);
  block.weights.expert = own * weights_in(matrices);
  activation(arrived, matrices);
  // Tokens are copied into their experts' order, and back. A plain all-to-all needs them in the
  // order of GPUs first, and its sizes on the host.
  const bool sorts_twice =
      training_.dispatch == Dispatch::all_to_all && training_.parallelism.expert > 1;
  const int sorts = sorts_twice ? 2 : 1;
  const double copies = arrived * model_.hidden / split;
  compute(streaming(copies * sorts, 4 * width_, 4 * width_));
  block.kept_bytes += copies * input_width_;
  // Experts of a fixed capacity have sizes that the host knows beforehand.
  if (training_.expert_capacity) return;
  compute({framework.routing_time * sorts, framework.routing_time * sorts});
}

}  // namespace collsim
