#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "sim/engine/stragglers.hpp"
#include "sim/runtime/call_timer.hpp"

namespace collsim {

/// The last slot of a call that has a plan is leaving.
using OnEnd = std::function<void(const CollectiveCall& call, Duration end)>;

/// Takes every simulated rank through its program. An operation's start follows from the ends of
/// those before it, so compute needs no events: each stream runs ahead until it must wait for a
/// call, which someone else times.
class ProgramExecutor {
 public:
  /// Only the first is needed.
  struct Observers {
    OnJoin on_join;
    OnEnd on_end;
    OpLog* log = nullptr;
    Meter meter;
  };

  /// All must outlive it.
  ProgramExecutor(const Cluster& cluster, const Plans& plans, const Folding& folding,
                  const Stragglers& stragglers, Observers observers);

  /// Both go on as far as the ranks can, and throw Unfinished.
  void start();
  void leave(CollectiveCall& call, std::uint32_t slot, Duration end);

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
    Duration communicating{};  // just before, with all members there
    std::uint32_t op = no_op;
    std::uint32_t label = 0;

    void keep_later(const Ending& other) {
      if (other.time > time) *this = other;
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
    Duration last_end{};
    OpenCall* next = nullptr;  // of its group's that are not yet full
  };

  void start_iteration(std::uint32_t rank, Duration ready);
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
  void release(OpenCall& call, std::uint32_t slot, Duration end);

  const Cluster& cluster_;
  const Plans& plans_;
  const Folding& folding_;
  const Stragglers& stragglers_;
  OnJoin on_join_;
  OnEnd on_end_;
  OpLog* log_;
  Meter meter_;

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
