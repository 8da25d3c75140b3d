#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/schedule/builder.hpp"

namespace collsim {

/// What a library decides about a channel, and an algorithm need not know.
struct ChannelSettings {
  std::uint32_t number = 0;
  Slicing slicing;
  /// Messages that a receiver has room for; 0 for any number.
  std::int32_t window = 0;
};

/// A participant and what it holds. Algorithms replace the holding with its result.
struct Member {
  Participant who = 0;
  Value holds;
};

/// The vocabulary of an algorithm: send, reduce, choose.
class Channel {
 public:
  Channel(ScheduleBuilder& builder, ChannelSettings settings)
      : builder_{builder}, settings_{settings} {}

  [[nodiscard]] ScheduleBuilder& builder() const { return builder_; }

  ChunkLayoutId chunk_layout(std::vector<Range> parts) {
    return builder_.chunk_layout(std::move(parts), settings_.slicing);
  }
  ChunkSequence sequence_over(Range elements) { return {.chunk_layout = chunk_layout({elements})}; }

  /// A connection whose payload comes later, as in a ring, where it depends on what the ring
  /// delivers.
  ConnectionId open(Participant from, Participant to, ChunkSequence sequence) {
    return builder_.open(
        {.from = from, .to = to, .via = from, .channel = settings_.number, .sequence = sequence});
  }
  void load(ConnectionId connection, Value first_lap, Value second_lap = {}) {
    builder_.load(connection, {first_lap, second_lap}, settings_.window);
  }

  /// Returns what `to` then holds.
  Value send(const Member& from, Participant to, ChunkSequence sequence) {
    const ConnectionId connection = open(from.who, to, sequence);
    load(connection, from.holds);
    return {connection, Value::Kind::first_lap};
  }

  Value reduce(std::span<const Value> operands, Accumulator accumulator = Accumulator::element) {
    const bool wide = accumulator == Accumulator::fp32;
    return builder_.combine(wide ? Value::Kind::reduced_wide : Value::Kind::reduced, operands);
  }
  Value reduce(Value a, Value b) { return reduce(std::array{a, b}); }

  Value any_of(std::span<const Value> options) {
    return builder_.combine(Value::Kind::any_of, options);
  }
  Value any_of(Value preferred, Value otherwise) {
    return any_of(std::array{preferred, otherwise});
  }

  /// What each rank among them holds is a part of its result.
  void deliver(std::span<const Member> members) {
    for (const Member& member : members) {
      if (builder_.is_rank(member.who)) builder_.deliver(member.who, member.holds);
    }
  }

 private:
  ScheduleBuilder& builder_;
  ChannelSettings settings_;
};

/// The ranks in the given order, each holding its input.
inline std::vector<Member> with_inputs(std::span<const Participant> ranks) {
  std::vector<Member> members;
  members.reserve(ranks.size());
  for (const Participant rank : ranks) members.push_back({rank, ScheduleBuilder::input(rank)});
  return members;
}

}  // namespace collsim
