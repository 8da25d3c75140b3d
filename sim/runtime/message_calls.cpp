#include "sim/runtime/message_calls.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/engine/engine.hpp"
#include "sim/engine/meter.hpp"
#include "sim/fast_path/fast_path.hpp"

namespace collsim {
namespace {

class MessageCalls final : public CallTimer {
 public:
  MessageCalls(const TrialSetup& setup, OnLeave on_leave, OpLog* log)
      : CallTimer{setup, std::move(on_leave)},
        log_{log},
        engine_{setup.network,
                setup.stragglers,
                setup.draws,
                {.on_finish = [this](TaskId task, Rank member) { on_finish(task, member); },
                 .on_alarm = [this] { restart(); }},
                {setup.meter, setup.plans.messages()}} {
    std::set<Duration> restarts;
    for (const Plan& plan : setup.plans.all()) restarts.insert(plan.until);
    for (const Duration time : restarts) {
      if (time <= longest_run) engine_.set_alarm(time);
    }
  }

  void join(CollectiveCall& call, Rank member) override {
    if (call.absent + 1 == call.joins.size())
      start(call) = {&call, std::vector<bool>(call.joins.size()), call.absent + 1};
    enter(call, member);
  }

  bool run() override { return engine_.run(setup_.deadline); }

  void report_stall() const override {
    engine_.report_cut_off();
    engine_.report_deadlock();
  }

  [[nodiscard]] std::vector<double> carried() const override { return engine_.carried(); }

 private:
  struct Running {
    CollectiveCall* call = nullptr;  // none once all have left
    std::vector<bool> has_left;      // by member
    std::uint32_t staying = 0;
  };

  Running& start(CollectiveCall& call) {
    call.plan = setup_.plans.in_force(call.plan, engine_.now());
    const Plan& plan = setup_.plans[call.plan];
    MessageLog* messages = nullptr;
    if (log_ != nullptr && log_->keeps_messages) {
      log_->messages.push_back({call.plan, MessageLog{plan.schedule()}});
      call.record->plan = call.plan;
      call.record->messages = messages = &log_->messages.back().times;
    }
    const auto route = [this, &plan](Path& path, ConnectionId id) {
      setup_.network.route(path, plan.placed(), id, setup_.draws);
    };
    call.task = engine_.add(plan.placed(), route, call.series, messages);
    tasks_.resize(std::max<std::size_t>(tasks_.size(), call.task + 1));
    return tasks_[call.task];
  }

  void enter(const CollectiveCall& call, Rank member) {
    const Duration startup = setup_.plans[call.plan].schedule().launch.startup;
    engine_.join(call.task, member, extended(call.joins[member], startup));
  }

  void on_finish(TaskId task, Rank member) {
    Running& running = tasks_[task];
    if (running.has_left[member]) return;
    running.has_left[member] = true;
    CollectiveCall& call = *running.call;
    if (--running.staying == 0) running.call = nullptr;
    leave(call, member, engine_.now(), setup_.plans[call.plan].schedule().launch);
  }

  /// Starts the calls again whose plans have just been replaced. Members that have left send their
  /// part again, but nothing of theirs waits for that.
  void restart() {
    for (TaskId task = 0; task < tasks_.size(); ++task) {
      CollectiveCall* call = tasks_[task].call;
      if (call == nullptr || setup_.plans[call->plan].until > engine_.now()) continue;
      Running running = std::exchange(tasks_[task], {});
      engine_.cancel(task);
      start(*call) = std::move(running);
      for (Rank member = 0; member < call->joins.size(); ++member) {
        if (call->joins[member] != never) enter(*call, member);
      }
    }
  }

  OpLog* log_;
  Engine engine_;
  std::vector<Running> tasks_;
};

/// Setting a connection up for the fast path costs about as much as this many events.
constexpr double fewest_messages_a_connection = 4;

class LoneCalls final : public CallTimer {
 public:
  LoneCalls(const TrialSetup& setup, const OnLeave& on_leave, RoutedSchedule routed)
      : CallTimer{setup, on_leave}, plan_{setup.plans[0]}, fast_path_{std::move(routed)} {}

  void join(CollectiveCall& call, Rank /*member*/) override {
    if (call.absent > 0) return;
    const Schedule& schedule = plan_.schedule();
    // Switches are there from the start.
    std::vector<Duration> ends(plan_.vertices.size(), std::ranges::min(call.joins));
    for (Rank member = 0; member < schedule.ranks; ++member)
      ends[member] = extended(call.joins[member], schedule.launch.startup);
    const auto times = fast_path_.run(
        starts_from(ends),
        {.series = call.series,
         .deadline = setup_.deadline,
         .pauses = setup_.stragglers.any_pause() ? &setup_.stragglers : nullptr,
         .meter = setup_.meter.part(setup_.plans.messages(0) / setup_.plans.messages())});
    if (!times) throw Unfinished{"deadlock: the messages of the collective wait for each other"};
    ++calls_;
    for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
      const Connection& connection = schedule.connections[id];
      ends[connection.from] = std::max(ends[connection.from], (*times)[id].left);
      ends[connection.to] = std::max(ends[connection.to], (*times)[id].arrived);
    }
    for (Rank member = 0; member < schedule.ranks; ++member)
      leave(call, member, ends[member], schedule.launch);
  }

  bool run() override { return true; }
  void report_stall() const override {}

  [[nodiscard]] std::vector<double> carried() const override {
    std::vector<double> bytes(setup_.network.cluster().links());
    for (const UsedLink& link : fast_path_.routed().links) bytes[link.id] = link.bytes * calls_;
    return bytes;
  }

 private:
  /// `ready` is by participant.
  [[nodiscard]] std::vector<ConnectionStart> starts_from(std::span<const Duration> ready) const {
    std::vector<ConnectionStart> starts;
    starts.reserve(plan_.schedule().connections.size());
    for (const Connection& connection : plan_.schedule().connections) {
      starts.push_back({std::max(ready[connection.from], ready[connection.to])});
      const VertexId sender = plan_.vertices[connection.from];
      if (setup_.stragglers.next_stop(sender, starts.back().time) != never)
        starts.back().pausing = sender;
    }
    return starts;
  }

  const Plan& plan_;
  FastPath fast_path_;
  std::int64_t calls_ = 0;
};

}  // namespace

std::unique_ptr<CallTimer> message_calls(const TrialSetup& setup, OnLeave on_leave, OpLog* log) {
  return std::make_unique<MessageCalls>(setup, std::move(on_leave), log);
}

std::unique_ptr<CallTimer> lone_calls(const TrialSetup& setup, const OnLeave& on_leave) {
  const Plans& plans = setup.plans;
  Network& network = setup.network;
  if (plans.all().size() != 1 || network.next_change(Duration{}) != never ||
      network.has_traffic() || network.cluster().reduce_bandwidth != unlimited ||
      plans.messages() <= fewest_messages_a_connection * plans[0].schedule().connection_count())
    return nullptr;
  RoutedSchedule routed = route_schedule(network, plans[0].placed(), setup.draws, setup.meter);
  // Some ranks begin the next call while others still send, so calls in a row can meet on a link.
  const bool may_meet = plans.messages() > plans.messages(0) && routed.shares_links();
  std::set<Bandwidth> speeds;
  for (const UsedLink& link : routed.links) {
    if (network.cluster().cable_of(link.id).medium == Medium::network) speeds.insert(link.capacity);
  }
  const bool may_pause = network.cluster().lossless && (routed.shares_links() || speeds.size() > 1);
  if (may_meet || may_pause || routed.is_cut_off()) return nullptr;
  return std::make_unique<LoneCalls>(setup, on_leave, std::move(routed));
}

}  // namespace collsim
