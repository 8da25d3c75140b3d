#pragma once

#include "sim/libraries/nccl/chunks.hpp"

namespace collsim {

/// What each connection of one call pays on one kind of hop, beside the wire's own costs.
struct HopCost {
  Duration latency{};
  Bandwidth ceiling = unlimited;
  Duration per_message{};
  double wire_bytes_per_byte = 1;
  Seconds copying{};  // local copies, during which a channel sends nothing
  Duration drift{};
};

struct CostModel {
  Protocol protocol = Protocol::simple;
  std::uint32_t channels = 1;
  Duration startup{};
  Duration proxy_queueing{};  // of each message between nodes
  HopCost nvlink;
  HopCost network;
  /// Whether all connections run throughout, each within a planned share of the GPU's links.
  bool plans_shares = true;
};

using CostRule = CostModel(Protocol protocol, std::uint32_t channels, const Call& call);
CostRule ring_costs, tree_costs, nvls_costs, nvls_tree_costs, sharp_costs, pat_costs;

/// A protocol's costs for connections of one message, which come and go, and share links as they
/// meet.
CostRule msccl_costs;

/// Send and receive choose their own protocol and channels, by the bytes for one peer.
CostModel send_recv_costs(const Call& call);

}  // namespace collsim
