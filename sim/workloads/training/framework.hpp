#pragma once

#include "topologies/units.hpp"

namespace collsim {

/// What the training software adds to the hardware's own costs. The defaults add nothing.
struct Framework {
  double elementwise_traffic = 1;  // over that of fully fused kernels
  double cast_traffic = 1;         // the same for casts to fp8 and their scales
  double weight_traffic = 0;       // to add up gradients, over one read and one write of them

  /// Compute loses this share of the time for which a collective runs beside it.
  double overlap_slowdown = 0;
  Duration host_time{};     // to issue a kernel. A layer takes no less than that for all of its own
  Duration call_time{};     // the same for a collective
  Duration routing_time{};  // for which the GPU waits on the host, in a layer of experts
  Duration step_overhead{};  // data, logging and the gradients' norm

  double loss_bytes = 4;     // for each logit, at the loss's peak
  double fragmentation = 0;  // the allocator's slack, over the memory that comes and goes

  bool portable_attention = false;   // FlashAttention-2, and not the GPU's own kernel
  bool recomputes_products = false;  // `selective` keeps only attention and every other product
  bool fused_loss = false;
  bool splits_sends = true;            // a tensor group shares out what it sends to the next stage
  bool keeps_gathered_inputs = false;  // under sequence parallelism, for the backward pass
  /// Its shards are the master weights, it reduces by a mean, and it keeps a stage whole.
  bool fsdp2 = false;
};

}  // namespace collsim
