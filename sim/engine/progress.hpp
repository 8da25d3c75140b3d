#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/schedule/schedule.hpp"

namespace collsim {

/// How far one run of a schedule has come, and so which messages may leave. It knows no time.
/// A stream that must wait parks on what it waits for, and is looked at again only when that moves.
class Progress {
 public:
  /// How many of a stream's messages have reached each point.
  struct Counts {
    std::int32_t total = 0;
    std::int32_t begun = 0;
    std::int32_t left = 0;
    std::int32_t arrived = 0;
  };

  explicit Progress(const Schedule& schedule);

  [[nodiscard]] const Schedule& schedule() const { return *schedule_; }
  [[nodiscard]] const Counts& counts(StreamId id) const { return streams_[id].counts; }
  [[nodiscard]] bool has_joined(Participant who) const { return ranks_[who].joined; }
  /// The wait that holds up a stream's next message.
  [[nodiscard]] std::optional<Wait> obstacle(StreamId id) const;

  void join(Participant rank);
  void leave(StreamId id);
  void arrive(StreamId id);

  /// Streams whose next message has just begun, for the caller to take.
  std::vector<StreamId>& begun() { return begun_; }
  /// Ranks that have just sent and received their last, for the caller to take.
  std::vector<Participant>& finished() { return finished_; }

 private:
  static constexpr StreamId nobody = ~0U;

  struct StreamState {
    Counts counts;
    std::uint32_t waits_met = 0;  // by the next message
    StreamId next_parked = nobody;
    std::array<StreamId, 2> parked{nobody, nobody};  // on this stream, by `Until`
  };

  struct RankState {
    bool joined = false;
    std::uint32_t open_ends = 0;
    StreamId parked = nobody;
  };

  [[nodiscard]] bool is_met(const Wait& wait, std::int32_t message) const;
  void try_next(StreamId id);
  void park(StreamId id, StreamId& list);
  void wake(StreamId& list);
  void close_end(Participant who);

  const Schedule* schedule_;
  std::vector<StreamState> streams_;
  std::vector<RankState> ranks_;  // and the switches, which are there from the start
  std::vector<StreamId> begun_;
  std::vector<Participant> finished_;
};

}  // namespace collsim
