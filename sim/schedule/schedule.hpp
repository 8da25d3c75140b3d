#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "sim/schedule/chunk_layout.hpp"
#include "topologies/cluster.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// A rank, or after the ranks a switch that takes part.
using Participant = std::uint32_t;
using ConnectionId = std::uint32_t;
using TransportId = std::uint32_t;

enum class Until : std::uint8_t { left, arrived };

/// Message k waits for message k + `offset` of another connection, if that connection has one.
struct Wait {
  ConnectionId on = 0;
  std::int32_t offset = 0;
  Until until = Until::arrived;

  friend auto operator<=>(const Wait&, const Wait&) = default;
};

/// What a participant holds, for some of the buffer's elements. It is assigned once, so it never
/// depends on timing.
struct Value {
  enum class Kind : std::uint8_t {
    nothing,
    input,      // of rank `index`
    first_lap,  // what connection `index` delivers until it has passed all of its parts but one
    second_lap,
    any_of,        // the first operand of combination `index` that holds the element
    reduced,       // all of them, in order, rounding at each
    reduced_wide,  // all of them, accumulated in fp32
  };

  std::uint32_t index = 0;
  Kind kind = Kind::nothing;

  [[nodiscard]] bool is_received() const {
    return kind == Kind::first_lap || kind == Kind::second_lap;
  }
  [[nodiscard]] bool is_combination() const { return kind >= Kind::any_of; }
  [[nodiscard]] std::uint32_t lap() const { return kind == Kind::second_lap ? 1 : 0; }
};

/// What a library adds to the wire's own costs.
struct TransportCost {
  Bandwidth ceiling = unlimited;  // of one connection's payload
  Duration latency{};
  double wire_bytes_per_byte = 1;
  std::uint32_t paths = 1;      // queue pairs, times the NICs that they stripe over
  std::optional<Bytes> window;  // the most that it has in flight

  friend auto operator<=>(const TransportCost&, const TransportCost&) = default;
};

/// A queue of messages from one participant to another, sent one at a time and delivered in order.
/// A connection to oneself takes no time: it joins many waits into one.
struct Connection {
  Participant from = 0;
  Participant to = 0;
  Participant via = 0;  // whose NIC transmits: `from`, or a neighbour on its NVLink
  std::uint32_t channel = 0;
  ChunkSequence sequence;
  std::array<Value, 2> payload;  // by lap: only an all-reduce's ring has a second
  TransportId transport = 0;
  bool reduced_on_arrival = false;  // on its first lap
  /// It stands for this many, between ranks like its own, and loads its links as they all would.
  std::uint16_t copies = 1;

  [[nodiscard]] bool is_local() const { return from == to; }
  /// The steps of its first lap.
  [[nodiscard]] std::uint32_t lap_steps() const {
    return payload[1].kind == Value::Kind::nothing ? sequence.steps : sequence.steps / 2;
  }
};

/// The share of a link's nominal rate that a library can use.
struct Efficiency {
  double nvlink = 1;
  double network = 1;
};

/// What a library spends outside the connections.
struct Launch {
  Duration startup{};   // from a rank's joining to its first message
  Duration shortest{};  // no rank finishes sooner after joining
};

/// Who sends what to whom. The engine times it, the checker proves it and the executor runs it.
/// Connections are stored; their messages, which may be billions, are worked out when asked for.
struct Schedule {
  std::vector<VertexId> participants;
  Participant ranks = 0;
  Bytes element_size{1};

  std::vector<Connection> connections;
  Jagged<Wait> waits;  // by connection, sorted
  std::vector<ChunkLayout> chunk_layouts;
  std::vector<TransportCost> transports{TransportCost{}};
  Efficiency efficiency;
  Launch launch;

  Jagged<Value> combinations;
  /// By rank: values of which the first that holds an element is the result.
  Jagged<Value> outputs;
  /// Instead, each rank has one output for each rank: what came from there.
  bool outputs_by_origin = false;
  /// Some connections have copies. It gives times, but no rank its result.
  bool is_bundled = false;
  /// One message stands for blocks that lie apart in the buffer. It too gives only times.
  bool is_coalesced = false;
  /// How a mean divides: its result, or each input.
  Scaling mean_scaling = Scaling::divide;

  [[nodiscard]] ConnectionId connection_count() const {
    return static_cast<ConnectionId>(connections.size());
  }
  [[nodiscard]] const ChunkLayout& chunk_layout(const Connection& connection) const {
    return chunk_layouts[connection.sequence.chunk_layout];
  }
  [[nodiscard]] std::int64_t messages(const Connection& connection) const {
    return chunk_layout(connection).messages(connection.sequence);
  }
  [[nodiscard]] Bytes size(const Connection& connection, std::int64_t message) const {
    return element_size * chunk_layout(connection).wire_elements(connection.sequence, message);
  }
  [[nodiscard]] Bytes total_size(const Connection& connection) const {
    return element_size * chunk_layout(connection).total_wire_elements(connection.sequence);
  }
  [[nodiscard]] std::int64_t messages() const {
    std::int64_t total = 0;
    for (const Connection& connection : connections)
      total += connection.is_local() ? 0 : messages(connection) * connection.copies;
    return total;
  }
};

/// A schedule on its own GPUs and switches, or on others that are wired like them.
struct PlacedSchedule {
  PlacedSchedule(const Schedule& schedule, std::span<const VertexId> vertices)
      : schedule{&schedule}, vertices{vertices} {}
  PlacedSchedule(const Schedule& schedule) : PlacedSchedule{schedule, schedule.participants} {}

  const Schedule* schedule;
  std::span<const VertexId> vertices;  // by participant
};

/// Gives each connection the transport that `transport_of(connection)` returns, and stores equal
/// ones once.
template <class TransportOf>
void set_transports(Schedule& schedule, const TransportOf& transport_of) {
  std::vector<TransportCost> transports;
  std::map<TransportCost, TransportId> known;
  for (Connection& connection : schedule.connections) {
    const TransportCost transport = transport_of(connection);
    const auto [entry, is_new] = known.try_emplace(transport, transports.size());
    if (is_new) transports.push_back(transport);
    connection.transport = entry->second;
  }
  schedule.transports = std::move(transports);
}

}  // namespace collsim
