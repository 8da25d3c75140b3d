#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <vector>

#include "sim/engine/event_queue.hpp"
#include "sim/engine/message_log.hpp"
#include "sim/engine/meter.hpp"
#include "sim/engine/network.hpp"
#include "sim/engine/progress.hpp"
#include "sim/engine/stragglers.hpp"

namespace collsim {

/// One run of a schedule, message by message.
using TaskId = std::uint32_t;

/// Times messages as discrete events. Any number of tasks share the network, and each rank joins
/// and finishes a task on its own.
class Engine {
 public:
  /// Either may add tasks, joins and alarms.
  struct Callbacks {
    /// A rank has sent and received all of a task.
    std::function<void(TaskId task, Participant rank)> on_finish;
    std::function<void()> on_alarm;
  };

  /// Gives a connection its path, as the network is now.
  using FindPath = std::function<void(Path& path, ConnectionId connection)>;

  /// The network must have started the same trial.
  Engine(Network& network, const Stragglers& stragglers, const Draws& draws, Callbacks callbacks,
         StepCounter messages = {});

  [[nodiscard]] Duration now() const { return now_; }

  /// `series` tells this run's jitter from that of the schedule's other runs.
  TaskId add(PlacedSchedule placed, FindPath route, std::int64_t series, MessageLog* log = nullptr);
  void join(TaskId task, Participant rank, Duration time);
  void cancel(TaskId task);
  void set_alarm(Duration time);

  /// Runs until nothing more moves, or until `deadline`, when it returns false.
  bool run(Duration deadline = never);
  /// After a run: throws Unfinished if a message is cut off.
  void report_cut_off() const;
  /// After a run: throws Unfinished if the messages of a task wait for each other.
  void report_deadlock() const;

  /// Bytes by link.
  [[nodiscard]] const std::vector<double>& carried() const { return carried_; }

 private:
  static constexpr FlowId no_transfer = ~0U;

  struct Task {
    Progress progress;
    PlacedSchedule placed;
    FindPath route;
    std::int64_t series = 0;
    MessageLog* log = nullptr;
    std::vector<FlowId> transfers;  // by connection
    std::int64_t open = 0;          // ranks yet to finish and connections yet to arrive
  };

  /// A connection from its first message to its last.
  struct Transfer {
    TaskId task = 0;
    ConnectionId connection = 0;
    bool open = false;
    bool sending = false;
    bool is_last = false;  // its latest message
    bool flowing = false;  // known to `rates_`, which keeps a flow across back-to-back messages
    bool fresh = false;    // its message has no departure time yet
    double bytes_left = 0;
    double bytes_on_wire = 0;  // begun since `path` was found
    Bandwidth rate;
    Duration since{};
    Duration last_arrival{};
    Path path;
  };

  struct Timer {
    enum class Kind : std::uint8_t { join, waking, landing, arrival, alarm };

    Duration time{};
    TaskId task = 0;
    std::uint32_t subject = 0;  // the rank that joins, or the connection
    std::int32_t message = 0;
    Kind kind = Kind::join;

    friend bool operator>(const Timer& a, const Timer& b) { return a.time > b.time; }
  };

  void handle(const Timer& timer);
  void depart(FlowId id);
  void land(TaskId task, ConnectionId connection, std::int32_t message);
  void arrive(TaskId task, ConnectionId connection);
  void follow_up(TaskId task);
  void begin_unless_paused(TaskId task, ConnectionId connection);
  void begin(TaskId task, ConnectionId connection);
  void note(TaskId task, ConnectionId connection, std::int32_t message,
            Duration MessageTimes::* moment);
  void cancel_transfer(FlowId id);
  FlowId take_transfer();
  void route_traffic();
  void stop_ended();
  void share_links();
  void retime(FlowId id);
  void catch_up(Transfer& transfer);
  void count_carried(Transfer& transfer);
  void change_network();
  [[nodiscard]] Duration next_time();

  Network& network_;
  const Stragglers& stragglers_;
  Draws draws_;
  Callbacks callbacks_;
  StepCounter messages_;

  Duration now_{};
  Duration next_change_;
  std::int64_t idle_changes_ = 0;
  EventQueue departures_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;

  std::deque<std::optional<Task>> tasks_;
  std::vector<TaskId> spare_tasks_;
  std::vector<Transfer> transfers_;
  std::vector<FlowId> spare_transfers_;
  std::vector<FlowId> traffic_;  // transfers that never end
  std::int64_t sending_ = 0;
  std::vector<FlowId> begun_;  // at this instant
  std::vector<FlowId> ended_;
  std::unique_ptr<Rates> rates_;

  std::vector<Duration> reducing_until_;  // by GPU
  std::vector<double> carried_;
};

}  // namespace collsim
