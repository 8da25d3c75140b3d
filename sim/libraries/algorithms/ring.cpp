// Patarasuk and Yuan, "Bandwidth optimal all-reduce algorithms for clusters of workstations", 2009.
// A lap takes N-1 steps of S/N, in which a member passes on what it has just received.

#include "sim/libraries/algorithms/ring.hpp"

namespace collsim {
namespace {

struct Neighbours {
  ConnectionId in = 0;
  ConnectionId out = 0;

  [[nodiscard]] Value first_lap() const { return {in, Value::Kind::first_lap}; }
  [[nodiscard]] Value second_lap() const { return {in, Value::Kind::second_lap}; }
};

/// Opens a connection from each member to the next, on which member p begins with part p -
/// `behind`, and then lets each member say what it sends.
template <class Fill>
void circle(Channel& channel, std::span<Member> ring, ChunkLayoutId parts, std::uint32_t laps,
            std::uint32_t behind, const Fill& fill) {
  const auto size = static_cast<std::uint32_t>(ring.size());
  if (size == 1) return;
  std::vector<ConnectionId> connections;
  for (std::uint32_t at = 0; at < size; ++at) {
    const ChunkSequence sequence{parts, (at + size - behind) % size, laps * (size - 1)};
    connections.push_back(channel.open(ring[at].who, ring[(at + 1) % size].who, sequence));
  }
  for (std::uint32_t at = 0; at < size; ++at) {
    fill(ring[at].holds,
         Neighbours{.in = connections[(at + size - 1) % size], .out = connections[at]});
  }
}

}  // namespace

void ring_reduce_scatter(Channel& channel, std::span<Member> ring, ChunkLayoutId parts) {
  circle(channel, ring, parts, 1, 1, [&](Value& holds, Neighbours connections) {
    const Value sum = channel.reduce(connections.first_lap(), holds);
    channel.load(connections.out, channel.any_of(sum, holds));
    holds = sum;
  });
}

void ring_all_gather(Channel& channel, std::span<Member> ring, ChunkLayoutId parts) {
  circle(channel, ring, parts, 1, 0, [&](Value& holds, Neighbours connections) {
    holds = channel.any_of(connections.first_lap(), holds);
    channel.load(connections.out, holds);
  });
}

void ring_all_reduce(Channel& channel, std::span<Member> ring, ChunkLayoutId parts) {
  circle(channel, ring, parts, 2, 1, [&](Value& holds, Neighbours connections) {
    const Value sum = channel.reduce(connections.first_lap(), holds);
    const Value result = channel.any_of(connections.second_lap(), sum);
    channel.load(connections.out, channel.any_of(sum, holds), result);
    holds = result;
  });
}

void go_round(Channel& channel, std::span<Member> ring, Operation op, ChunkLayoutId parts) {
  if (op == Operation::all_reduce) ring_all_reduce(channel, ring, parts);
  if (op == Operation::reduce_scatter) ring_reduce_scatter(channel, ring, parts);
  if (op == Operation::all_gather) ring_all_gather(channel, ring, parts);
}

}  // namespace collsim
