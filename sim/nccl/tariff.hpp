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
};

Tariff collective_tariff(Algorithm algorithm, Protocol protocol, Chunking chunking,
                         const Call& call);

/// Send and receive choose their own protocol and channels, by the bytes for one peer.
Tariff send_recv_tariff(const Call& call);

}  // namespace collsim
