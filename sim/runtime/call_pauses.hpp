// What its senders' pauses cost a whole call. The call is cut into equal rounds, and a
// connection sends its message k at
//
//   time(k) = (lag + k) x round + delay(k)
//
// A pause holds back the message that falls into it, and so all later ones. That delay passes to
// each message that waits for them, less the rounds that the wait had to spare. A member that
// joins late starts such a delay too, since it may overlap those of the pauses.
#pragma once

#include <queue>
#include <vector>

#include "sim/runtime/call_timer.hpp"

namespace collsim {

/// Follows the delays through one schedule, for one call at a time.
class DelayWaves {
 public:
  DelayWaves(const Schedule& schedule, const Stragglers& stragglers, Meter meter);

  /// Of a call on `gpus` that would have sent throughout `span`.
  Duration delay(const CollectiveCall& call, std::span<const VertexId> gpus, Interval span);

 private:
  struct Follower {
    ConnectionId id = 0;
    std::int32_t offset = 0;  // of its wait
  };

  /// From this message on.
  struct Step {
    std::int64_t message = 0;
    Seconds delay{};
  };

  struct Wave {
    Seconds due{};  // when its message would have left without it
    ConnectionId id = 0;
    Step step;

    friend bool operator<(const Wave& one, const Wave& other) { return one.due > other.due; }
  };

  [[nodiscard]] Step next_message(ConnectionId id, Seconds now) const;
  [[nodiscard]] Seconds delay_of(ConnectionId id, std::int64_t message) const;
  Duration hold_for_joins(const CollectiveCall& call);
  Seconds hold(Rank member, Seconds from, Seconds until);
  void launch(ConnectionId id, Step step);
  bool raise(ConnectionId id, Step step);
  Seconds spread(Seconds until);

  const Schedule& schedule_;
  const Stragglers& stragglers_;
  Meter meter_;
  std::vector<std::int64_t> lags_;  // by connection, as are the next three
  std::vector<std::int64_t> messages_;
  Jagged<Follower> followers_;
  std::vector<std::vector<Step>> steps_;  // with rising messages and delays
  Jagged<ConnectionId> sent_by_;          // by rank
  std::int64_t rounds_ = 1;

  Seconds round_{};
  std::priority_queue<Wave> waves_;  // the first due first
  std::vector<ConnectionId> delayed_;
};

/// The same for the calls of one group, most of which meet no pause.
class CallPauses {
 public:
  CallPauses() = default;
  /// All must outlive it.
  CallPauses(const Stragglers& stragglers, PlacedSchedule placed, DelayWaves& waves)
      : calm_{never, never},
        stragglers_{&stragglers},
        waves_{&waves},
        gpus_{placed.vertices.first(placed.schedule->ranks)} {}

  /// Of a call that would have sent from `start` to `end`.
  Duration delay(const CollectiveCall& call, Duration start, Duration end) {
    return start >= calm_.start && end <= calm_.end ? Duration{}
                                                    : look_for_pauses(call, start, end);
  }

 private:
  Duration look_for_pauses(const CollectiveCall& call, Duration start, Duration end);

  Interval calm_{Duration{}, never};  // in which no member pauses
  const Stragglers* stragglers_ = nullptr;
  DelayWaves* waves_ = nullptr;
  std::span<const VertexId> gpus_;
};

}  // namespace collsim
