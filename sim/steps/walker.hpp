#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "sim/runtime/job_times.hpp"
#include "sim/steps/courier.hpp"

namespace collsim {

/// Takes every GPU through its program. A step's start follows from the ends of those before it, so
/// compute needs no events: each stream runs ahead until it must wait for a meeting.
class Walker {
 public:
  Walker(const Jobs& jobs, const CourierSetting& setting, Courier& courier);

  /// False if the deadline passes first. Throws Unfinished.
  bool run(Duration deadline);

  /// By iteration, then by worker, job after job.
  [[nodiscard]] const std::vector<std::vector<Interval>>& spans() const { return spans_; }
  [[nodiscard]] std::vector<JobTimes> job_times() const;

 private:
  using LaneId = std::uint32_t;
  static constexpr LaneId no_stream = ~0U;

  /// How a step ended.
  struct Ending {
    Duration time = never;
    Duration exchanging{};  // just before, with all members there
  };

  struct MarkState {
    Ending ending;
    LaneId parked = no_stream;
  };

  struct Lane {
    const Op* next = nullptr;
    const Op* end = nullptr;
    Ending last;
    std::uint32_t gpu = 0;  // in `gpus_`
    LaneId next_parked = no_stream;
  };

  struct Gpu {
    VertexId id = 0;
    std::uint32_t job = 0;
    const RankProgram* program = nullptr;
    const Membership* memberships = nullptr;
    LaneId first_stream = 0;
    std::uint32_t open_streams = 0;
    std::size_t first_event = 0;
    std::int64_t iteration = 0;
  };

  struct Gathering : Meeting {
    std::uint32_t communication = 0;
    std::vector<LaneId> streams;  // by member
    std::uint32_t unfinished = 0;
    Gathering* next = nullptr;  // of its group's that are not yet full
  };

  struct JobState {
    const Program* graph = nullptr;
    std::vector<Gathering*> gathering;  // by group: the oldest that is not yet full
    std::vector<LabelTimes> totals;
  };

  void start_iteration(std::uint32_t gpu, Duration ready);
  void end_iteration(std::uint32_t gpu);
  void drain();
  void advance(LaneId id);
  std::optional<Ending> last_awaited(LaneId id, const Op& step);
  void complete_step(Lane& stream, Ending ending);
  void tell(const Gpu& gpu, std::uint32_t label, Doing doing, Interval span) const;
  void account_gap(const Gpu& gpu, std::uint32_t label, Duration from, Ending until);
  Gathering& open_gathering(const Gpu& gpu, const Op& step);
  void join(LaneId id, const Op& step, Ending ready);
  void leave(Gathering& gathering, Rank member, Duration end);
  [[noreturn]] void report_stall() const;

  const Jobs& jobs_;
  const CourierSetting& setting_;
  Courier& courier_;
  std::vector<JobState> states_;
  std::vector<Gpu> gpus_;
  std::vector<Lane> streams_;
  std::vector<MarkState> events_;
  std::vector<LaneId> runnable_;
  std::deque<Gathering> gatherings_;
  std::vector<Gathering*> spare_;
  std::vector<std::uint32_t> runs_;  // so far, by plan
  std::vector<std::vector<Interval>> spans_;
  std::size_t finished_ = 0;
};

}  // namespace collsim
