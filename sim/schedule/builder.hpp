#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sim/schedule/schedule.hpp"

namespace collsim {

inline constexpr std::int64_t most_connections = 40'000'000;

/// Gathers a schedule. Algorithms only say who sends which value to whom: what each message must
/// wait for follows from the values that it carries.
class ScheduleBuilder {
 public:
  /// `memory` is that of the machine that will simulate it.
  ScheduleBuilder(std::vector<VertexId> ranks, Bytes element_size,
                  std::optional<Bytes> memory = {});

  /// Refuses, before anything is allocated, a schedule that needs too many more connections.
  void expect_connections(std::int64_t more);
  Participant enlist(VertexId a_switch);
  [[nodiscard]] bool is_rank(Participant who) const { return who < schedule_.ranks; }
  [[nodiscard]] VertexId vertex_of(Participant who) const { return schedule_.participants[who]; }
  ChunkLayoutId chunk_layout(std::vector<Range> parts, Slicing slicing);

  static Value input(Participant rank) { return {rank, Value::Kind::input}; }
  /// Operands that are nothing are left out, and a lone operand stands for itself.
  Value combine(Value::Kind how, std::span<const Value> operands);
  [[nodiscard]] std::size_t count_sources(Value value) const;

  ConnectionId open(const Connection& connection);
  /// Gives a connection its payload. With a `window`, each of its sources may run only that many
  /// messages ahead of it.
  void load(ConnectionId id, std::array<Value, 2> payload, std::int32_t window);
  void add_wait(ConnectionId id, Wait wait) { waits_.emplace_back(id, wait); }
  /// The connection starts only once all of `earlier` has left, or arrived.
  void follow(ConnectionId id, ConnectionId earlier, Until until);

  void deliver(Participant rank, Value value) { outputs_.emplace_back(rank, value); }
  /// Each rank's deliveries are one from each rank, in order.
  void deliver_by_origin() { schedule_.outputs_by_origin = true; }

  Schedule finish() &&;

 private:
  template <class Visit>
  void each_source(Value value, const Visit& visit) const;

  Schedule schedule_;
  std::optional<Bytes> memory_;
  // These may take gigabytes, which a growing vector would copy.
  std::deque<std::pair<ConnectionId, Wait>> waits_;
  std::deque<std::pair<Participant, Value>> outputs_;
  std::unordered_map<VertexId, Participant> switches_;
  std::vector<ConnectionId> sources_;
};

}  // namespace collsim
