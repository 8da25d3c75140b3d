#pragma once

#include "sim/libraries/nccl/chunks.hpp"
#include "sim/libraries/nccl/layout.hpp"
#include "sim/schedule/schedule.hpp"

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

/// The shares of the links' nominal rates that NCCL reaches.
Efficiency link_efficiency(const NcclSettings& settings, const GpuPorts& ports);

/// Sends each connection out through its NIC, and gives it its latency and the ceiling on its rate.
void pace(Schedule& schedule, const CostModel& cost_model, const Call& call);

/// The time that NCCL's tuner expects of an algorithm. It chooses one, and never times one.
using Estimate = Seconds(Protocol protocol, const Call& call);
Estimate ring_estimate, tree_estimate, nvls_estimate, nvls_tree_estimate, sharp_estimate,
    pat_estimate;

}  // namespace collsim
