#pragma once

#include <array>
#include <deque>
#include <unordered_map>
#include <vector>

#include "sim/engine/stragglers.hpp"
#include "sim/runtime/call_timer.hpp"
#include "sim/runtime/event_cells.hpp"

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
    bool joins_together = false;  // so only a call's last join is told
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

  /// As for Foresight. It goes by the compute that must come first.
  [[nodiscard]] Duration next_call_from(std::uint32_t group) const;

  [[nodiscard]] bool is_finished() const { return finished_ == ranks_.size(); }
  /// Says who waits for whom.
  [[noreturn]] void report_deadlock() const;

  /// By iteration, then by worker. Nothing more may be asked after it.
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
  };

  struct alignas(64) Stream {
    const Op* next = nullptr;
    Ending last;
    std::uint32_t number = 0;  // of `next`
    std::uint32_t end = 0;
    std::uint32_t rank = 0;
    StreamId next_parked = no_stream;
    StreamId parked = no_stream;     // on its events
    std::uint32_t wakes_at = no_op;  // the first operation for which one of those waits
  };

  /// By `Doing`, in the clock's own unit, which spares each operation a division.
  using TimeSpent = std::array<std::chrono::duration<double, std::pico>, 3>;

  /// What all ranks with one program share.
  struct ProgramFacts {
    explicit ProgramFacts(const RankProgram& program);

    EventCells events;
    std::vector<Duration> work_before;  // each operation of the first stream, and its end
    std::vector<StreamId> streams;      // by membership
  };

  // What each operation needs lies together, as the time goes to cache misses.
  struct alignas(64) SimulatedRank {
    VertexId gpu = 0;
    StreamId first_stream = 0;
    Ending* cells = nullptr;
    const EventCells::Place* places = nullptr;
    const Folding::Slot* slots = nullptr;  // by membership
    TimeSpent* time_spent = nullptr;       // of its job
    std::uint32_t workers = 1;             // that it stands for
    std::uint32_t iteration = 0;
    const ProgramFacts* facts = nullptr;
  };

  struct GroupPlan {
    std::uint32_t communication = 0;
    PlanId plan = no_plan;
    std::int64_t runs = 0;  // so far
  };

  struct OpenCall : CollectiveCall {
    std::uint32_t communication = 0;
    std::uint32_t number = 0;  // in the log
    std::uint32_t unfinished = 0;
    Duration last_end{};
    CallTimes* times = nullptr;
    std::uint32_t groups = 1;                             // that it stands for
    OpenCall* next = nullptr;                             // of its group's that are not yet full
    boost::container::small_vector<StreamId, 8> streams;  // by slot
  };

  /// A class of them.
  struct alignas(64) Group {
    OpenCall* filling = nullptr;  // the oldest call that is not yet full
    std::span<const std::uint32_t> member_slots;
    std::uint32_t slots = 0;
    std::uint32_t size = 0;
    std::span<GroupPlan> plans;       // by rising communication
    CallTimes* call_times = nullptr;  // of its job
  };

  [[nodiscard]] Duration next_join_from(const SimulatedRank& rank, StreamId own) const;
  [[nodiscard]] const Roster::PlacedWorker& worker_of(std::uint32_t rank) const {
    return plans_.roster().workers[folding_.workers.first_member[rank]];
  }
  void seat_ranks();
  void seat_groups();
  void start_iteration(std::uint32_t rank, Duration ready);
  void end_iteration(std::uint32_t rank);
  void drain();
  void advance(StreamId id);
  const Ending* last_awaited(StreamId id, const Op& op);
  void compute(StreamId id, const Ending& ready);
  void complete(Stream& stream, const Ending& ending);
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
  bool joins_together_;
  OnEnd on_end_;
  OpLog* log_;
  Meter meter_;

  std::vector<SimulatedRank> ranks_;
  std::vector<std::uint32_t> open_streams_;  // by rank
  std::vector<Stream> streams_;
  std::unordered_map<const RankProgram*, ProgramFacts> facts_;
  std::vector<Ending> cells_;
  std::vector<StreamId> runnable_;
  bool is_draining_ = false;
  std::size_t finished_ = 0;

  std::deque<OpenCall> calls_;
  std::vector<OpenCall*> spare_calls_;
  std::vector<Group> groups_;
  Jagged<GroupPlan> group_plans_;

  std::vector<std::vector<Interval>> timings_;      // by iteration, then by rank
  std::vector<std::vector<TimeSpent>> time_spent_;  // by job, then by label
  std::vector<std::vector<CallTimes>> call_times_;
};

}  // namespace collsim
