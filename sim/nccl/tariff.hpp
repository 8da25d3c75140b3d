#pragma once

#include "sim/nccl/chunks.hpp"

namespace collsim {

/// What each stream of one call pays on one kind of hop, beside the wire's own costs.
struct HopTariff {
  Duration latency{};
  Bandwidth ceiling = unlimited;
  Duration per_message{};
  double wire_bytes_per_byte = 1;
  Seconds copying{};  // local copies, during which a channel sends nothing
  Duration drift{};
};

struct Tariff {
  Protocol protocol = Protocol::simple;
  std::uint32_t channels = 1;
  Duration startup{};
  Duration proxy_queueing{};  // of each message between nodes
  HopTariff nvlink;
  HopTariff network;
  /// Whether all streams run throughout, each within a planned share of the GPU's links.
  bool plans_shares = true;
};

Tariff collective_tariff(Algorithm algorithm, Protocol protocol, Chunking chunking,
                         const Call& call);

/// A protocol's costs for streams of one message, which come and go, and share links as they meet.
Tariff msccl_tariff(Protocol protocol, std::uint32_t channels, const Call& call);

/// Send and receive choose their own protocol and channels, by the bytes for one peer.
Tariff send_recv_tariff(const Call& call);

}  // namespace collsim
