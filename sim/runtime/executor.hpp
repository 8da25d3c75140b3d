#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "sim/engine/stragglers.hpp"
#include "sim/runtime/collective_call.hpp"

namespace collsim {

/// Takes every simulated rank through its program. An operation's start follows from the ends of
/// those before it, so compute needs no events: each stream runs ahead until it must wait for a
/// call, which someone else times.
///
/// Each time t carries an estimated error e, which goes forward as t + e does. So the error of a
/// call that compute hides comes to nothing.
class ProgramExecutor {
 public:
  /// All must outlive it.
  ProgramExecutor(const Cluster& cluster, const Plans& plans, const Folding& folding,
                  const Stragglers& stragglers, OnJoin on_join, OpLog* log = nullptr);

  /// Both go on as far as the ranks can, and throw Unfinished.
  void start();
  void leave(CollectiveCall& call, std::uint32_t slot, Duration end, Duration error);

  [[nodiscard]] bool is_finished() const { return finished_ == ranks_.size(); }
  /// Says who waits for whom.
  [[noreturn]] void report_deadlock() const;

  /// By iteration, then by worker.
  [[nodiscard]] std::vector<std::vector<Interval>> take_timings();
  [[nodiscard]] std::vector<JobTimes> job_times() const;
  /// By job, then by communication.
  [[nodiscard]] const std::vector<std::vector<CallTimes>>& call_times() const {
    return call_times_;
  }

 private:
  using StreamId = std::uint32_t;
  static constexpr StreamId no_stream = ~0U;

  /// How an operation ended.
  struct Ending {
    Duration time = never;
    Duration error{};
    Duration communicating{};  // just before, with all members there
    std::uint32_t op = no_op;
    std::uint32_t label = 0;

    void keep_later(const Ending& other) {
      const Duration latest = std::max(extended(time, error), extended(other.time, other.error));
      if (other.time > time) *this = other;
      error = latest - time;
    }
  };

  struct Event {
    Ending ending;
    StreamId parked = no_stream;
  };

  struct Stream {
    const Op* next = nullptr;
    const Op* end = nullptr;
    std::uint32_t number = 0;  // of `next`
    std::uint32_t rank = 0;
    Ending last;
    StreamId next_parked = no_stream;
  };

  struct SimulatedRank : Roster::PlacedWorker {
    StreamId first_stream = 0;
    std::uint32_t open_streams = 0;
    std::size_t first_event = 0;
    std::int64_t iteration = 0;
    Ending last;  // of the latest iteration
  };

  struct OpenCall : CollectiveCall {
    std::uint32_t communication = 0;
    std::uint32_t number = 0;       // in the log
    std::vector<StreamId> streams;  // by slot
    std::uint32_t unfinished = 0;
    Duration latest_join{};  // with its error
    Duration last_end{};
    OpenCall* next = nullptr;  // of its group's that are not yet full
  };

  void start_iteration(std::uint32_t rank, Ending ready);
  void end_iteration(std::uint32_t rank);
  void drain();
  void advance(StreamId id);
  std::optional<Ending> last_awaited(StreamId id, const Op& op);
  void compute(StreamId id, const Ending& ready);
  void complete(Stream& stream, Ending ending);
  OpRecord* record_of(const Stream& stream);
  void account(std::uint32_t rank, const Activity& activity);
  void account_wait(std::uint32_t rank, Duration from, const Ending& until);
  OpenCall& open_call(std::uint32_t group, std::uint32_t communication);
  void join(StreamId id, const Ending& ready);
  void release(OpenCall& call, std::uint32_t slot, Duration end, Duration error);

  const Cluster& cluster_;
  const Plans& plans_;
  const Folding& folding_;
  const Stragglers& stragglers_;
  OnJoin on_join_;
  OpLog* log_;

  std::vector<SimulatedRank> ranks_;
  std::vector<Stream> streams_;
  std::vector<Event> events_;
  std::vector<StreamId> runnable_;
  bool is_draining_ = false;
  std::size_t finished_ = 0;

  std::deque<OpenCall> calls_;
  std::vector<OpenCall*> spare_calls_;
  std::vector<OpenCall*> filling_;  // by class of groups: the oldest that is not yet full
  std::vector<std::int64_t> runs_;  // so far, by plan

  std::vector<std::vector<Interval>> timings_;  // by iteration, then by rank
  std::vector<std::vector<LabelTimes>> label_times_;
  std::vector<std::vector<CallTimes>> call_times_;
};

}  // namespace collsim
