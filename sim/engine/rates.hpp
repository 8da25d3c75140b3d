#pragma once

#include <cstdint>
#include <span>

#include "topologies/routing/shortest_paths.hpp"

namespace collsim {

using FlowId = std::uint32_t;

/// Where a flow passes a switch, with the bytes that it can have in flight through one such input
/// and one such port.
struct Turn {
  LinkId in = 0;
  LinkId out = 0;
  double at_input = 0;
  double at_port = 0;
};

/// What a flow can leave in the queues of a lossless fabric. Its turns are between links that it
/// loads.
struct InFlight {
  double window = 1;   // bytes of one connection
  double windows = 1;  // that it sends in all
  std::span<const Turn> turns;
  std::span<const VertexId> senders;
};

/// How a fabric shares its links among flows, be they messages or whole calls. A flow changes its
/// route by stopping and starting again. A link's capacity may change only while none crosses it.
class Rates {
 public:
  Rates() = default;
  Rates(const Rates&) = delete;
  Rates& operator=(const Rates&) = delete;
  virtual ~Rates() = default;

  /// The caller numbers the flows, densely. `top_rate` must fit each of the links.
  virtual void start(FlowId id, std::span<const Load> loads, Bandwidth top_rate,
                     const InFlight& in_flight = {}) = 0;
  virtual void stop(FlowId id) = 0;

  /// Shares the links out anew, and returns the flows that started or whose rates may have changed.
  virtual std::span<const FlowId> settle() = 0;
  [[nodiscard]] virtual Bandwidth rate(FlowId id) const = 0;
};

}  // namespace collsim
