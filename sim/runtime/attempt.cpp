#include "sim/runtime/attempt.hpp"

#include <set>

#include "sim/engine/stall.hpp"
#include "sim/runtime/executor.hpp"
#include "sim/runtime/message_calls.hpp"
#include "sim/runtime/whole_calls.hpp"

namespace collsim {
namespace {

constexpr std::uint32_t restart_alarm = ~0U;

/// Joins the executor to the engine: one clock and one network for every call.
class Runtime {
 public:
  Runtime(const TrialSetup& setup, SoloRuns& solo_runs, const std::vector<bool>& by_messages,
          const TrialOptions& options)
      : by_messages_{by_messages},
        deadline_{options.deadline},
        engine_{setup.network,
                setup.stragglers,
                setup.draws,
                callbacks(),
                {options.meter, setup.plans.messages()}},
        context_{setup, engine_,
                 [this](auto&&... slot_and_times) { executor_.leave(slot_and_times...); }},
        messages_{context_, options.log},
        whole_{context_, solo_runs, options.deadline, options.meter},
        executor_{setup.network.cluster(),
                  setup.plans,
                  setup.folding,
                  setup.stragglers,
                  [this](CollectiveCall& call, std::uint32_t slot) { join(call, slot); },
                  options.log} {
    if (!options.exact) engine_.allow_sharing_lag();
  }

  Attempt run() && {
    std::set<Duration> restarts;
    for (const Plan& plan : context_.plans.all()) restarts.insert(plan.until);
    for (const Duration time : restarts) {
      if (time <= longest_run) engine_.set_alarm(restart_alarm, time);
    }
    executor_.start();
    const bool is_in_time = engine_.run(deadline_);

    Attempt attempt;
    if (executor_.is_finished()) {
      attempt.trial = trial();
    } else if (is_in_time) {
      attempt.stall = stall();
    }
    // A whole call holds its members until all have joined, and needs all its links to its end.
    const bool doubts_all = attempt.stall || messages_.was_late();
    for (const std::uint32_t of_class : context_.folding.groups.class_of)
      attempt.inexact.push_back(doubts_all || whole_.inexact()[of_class]);
    return attempt;
  }

 private:
  Engine::Callbacks callbacks() {
    return {
        .on_finish = [this](TaskId task, Participant member) { messages_.on_finish(task, member); },
        .on_alarm =
            [this](std::uint32_t id) {
              if (id != restart_alarm) return whole_.start(id);
              messages_.restart();
              whole_.restart();
            },
        .on_flow_end = [this](std::uint32_t id) { whole_.finish(id); },
        .route_flow = [this](std::uint32_t id, Path& path,
                             double left) { whole_.route_flow(id, path, left); }};
  }

  void join(CollectiveCall& call, std::uint32_t slot) {
    if (by_messages_[context_.plans[call.plan].use.group]) return messages_.join(call, slot);
    whole_.join(call);
  }

  Trial trial() {
    Trial trial{.timings = executor_.take_timings(),
                .carried = engine_.carried(),
                .jobs = executor_.job_times(),
                .calls = executor_.call_times(),
                .whole_calls = whole_.calls(),
                .message_calls = messages_.calls(),
                .simulated_ranks = context_.folding.workers.count(),
                .in_lock_step = context_.folding.lock_step.has_value()};
    trial.time = std::ranges::max(trial.timings.back(), {}, &Interval::end).end;
    whole_.add_carried(trial.carried);
    if (engine_.has_lagged()) {
      for (JobTimes& job : trial.jobs) job.error += job.time * Engine::sharing_lag;
    }
    return trial;
  }

  [[nodiscard]] std::exception_ptr stall() const {
    try {
      engine_.report_cut_off();
      whole_.report_cut_off();
      engine_.report_deadlock();
      executor_.report_deadlock();
    } catch (const Unfinished&) {
      return std::current_exception();
    }
  }

  const std::vector<bool>& by_messages_;
  Duration deadline_;
  Engine engine_;
  TrialContext context_;
  MessageCalls messages_;
  WholeCalls whole_;
  ProgramExecutor executor_;
};

}  // namespace

Attempt run_attempt(const TrialSetup& setup, SoloRuns& solo_runs,
                    const std::vector<bool>& by_messages, const TrialOptions& options) {
  return Runtime{setup, solo_runs, by_messages, options}.run();
}

}  // namespace collsim
