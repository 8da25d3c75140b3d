#include "sim/runtime/message_calls.hpp"

#include <algorithm>
#include <utility>

namespace collsim {

MessageCalls::Running& MessageCalls::start(CollectiveCall& call) {
  call.plan = context_.current(call.plan);
  const Plan& plan = context_.plans[call.plan];
  MessageLog* messages = nullptr;
  if (log_ != nullptr) {
    if (log_->keeps_messages)
      messages =
          &log_->messages.emplace_back(LoggedMessages{call.plan, MessageLog{plan.schedule()}})
               .times;
    call.record->plan = call.plan;
    call.record->messages = messages;
  }
  const auto route = [this, &plan](Path& path, ConnectionId id) {
    context_.network.route(path, plan.placed(), id, context_.draws);
  };
  call.task = context_.engine.add(plan.placed(), route, call.series, messages);
  tasks_.resize(std::max<std::size_t>(tasks_.size(), call.task + 1));
  return tasks_[call.task];
}

void MessageCalls::join(CollectiveCall& call, Rank member) {
  if (call.absent + 1 == call.joins.size()) {
    start(call) = {&call, std::vector<bool>(call.joins.size()), call.absent + 1};
    ++calls_;
  }
  const Duration ready =
      extended(call.joins[member], context_.plans[call.plan].schedule().launch.startup);
  // A member of a whole call may learn of its end only later, and the engine cannot go back.
  Duration& error = tasks_[call.task].error;
  error = std::max(error, context_.engine.now() - ready);
  was_late_ = was_late_ || error > Duration{};
  context_.engine.join(call.task, member, ready);
}

void MessageCalls::on_finish(TaskId task, Rank member) {
  Running& running = tasks_[task];
  if (running.has_left[member]) return;
  running.has_left[member] = true;
  CollectiveCall& call = *running.call;
  if (--running.staying == 0) running.call = nullptr;
  context_.leave(call, member, context_.engine.now(), running.error);
}

// Members that have left send their part again, but nothing of theirs waits for that.
void MessageCalls::restart() {
  for (TaskId task = 0; task < tasks_.size(); ++task) {
    CollectiveCall* call = tasks_[task].call;
    if (call == nullptr || context_.current(call->plan) == call->plan) continue;
    Running running = std::exchange(tasks_[task], {});
    context_.engine.cancel(task);
    start(*call) = std::move(running);
    const Duration startup = context_.plans[call->plan].schedule().launch.startup;
    for (Rank member = 0; member < call->joins.size(); ++member) {
      if (call->joins[member] != never)
        context_.engine.join(call->task, member, extended(call->joins[member], startup));
    }
  }
}

}  // namespace collsim
