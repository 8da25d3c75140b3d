#include "sim/runtime/message_calls.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/engine/engine.hpp"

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

}  // namespace

std::unique_ptr<CallTimer> message_calls(const TrialSetup& setup, OnLeave on_leave, OpLog* log) {
  return std::make_unique<MessageCalls>(setup, std::move(on_leave), log);
}

}  // namespace collsim
