#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// How far one run of a schedule has come, and so which messages may leave. It knows no time.
/// A connection that must wait parks on what it waits for, and is looked at again only when that
/// moves.
class Progress {
 public:
  /// How many of a connection's messages have reached each point.
  struct Counts {
    std::int32_t total = 0;
    std::int32_t begun = 0;
    std::int32_t left = 0;
    std::int32_t arrived = 0;
  };

  explicit Progress(const Schedule& schedule);

  [[nodiscard]] const Schedule& schedule() const { return *schedule_; }
  [[nodiscard]] const Counts& counts(ConnectionId id) const { return connections_[id].counts; }

  [[nodiscard]] bool all_joined() const { return std::ranges::all_of(ranks_, &RankState::joined); }
  /// The wait that holds up a connection's next message.
  [[nodiscard]] std::optional<Wait> obstacle(ConnectionId id) const;

  void join(Participant rank);
  void leave(ConnectionId id);
  void arrive(ConnectionId id);

  /// Connections whose next message has just begun, for the caller to take.
  std::vector<ConnectionId>& begun() { return begun_; }
  /// Ranks that have just sent and received their last, for the caller to take.
  std::vector<Participant>& finished() { return finished_; }

 private:
  static constexpr ConnectionId nobody = ~0U;

  struct ConnectionState {
    Counts counts;
    std::uint32_t waits_met = 0;  // by the next message
    ConnectionId next_parked = nobody;
    std::array<ConnectionId, 2> parked{nobody, nobody};  // on this connection, by `Until`
  };

  struct RankState {
    bool joined = false;
    std::uint32_t open_ends = 0;
    ConnectionId parked = nobody;
  };

  [[nodiscard]] bool is_met(const Wait& wait, std::int32_t message) const;
  void try_next(ConnectionId id);
  void park(ConnectionId id, ConnectionId& list);
  void wake(ConnectionId& list);
  void close_end(Participant who);

  const Schedule* schedule_;
  std::vector<ConnectionState> connections_;
  std::vector<RankState> ranks_;  // and the switches, which are there from the start
  std::vector<ConnectionId> begun_;
  std::vector<Participant> finished_;
};

/// Outages that come and go this often while nothing moves never leave a route open.
inline constexpr std::int64_t most_idle_changes = 10'000;

// Why a run cannot end, in words.

Unfinished cut_off(const Cluster& cluster, PlacedSchedule placed, ConnectionId connection,
                   LinkId broken);
/// Names a cycle of waits.
Unfinished deadlock(const Cluster& cluster, PlacedSchedule placed, const Progress& progress);
Unfinished lasts_too_long();

}  // namespace collsim
