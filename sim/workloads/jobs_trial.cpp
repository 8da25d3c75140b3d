#include "sim/workloads/jobs_trial.hpp"

#include <algorithm>

#include "sim/engine/stall.hpp"
#include "sim/steps/walker.hpp"

namespace collsim {

bool times_every_message(const Scenario& scenario, const Plans& plans, bool exact) {
  constexpr double quick_messages = 3e6;  // about a second
  return exact || scenario.cluster->reduce_bandwidth != unlimited ||
         plans.messages() * iterations_of(scenario.workload) <= quick_messages;
}

std::optional<Trial> run_jobs_trial(const Scenario& scenario, const Plans& plans, Network& network,
                                    const TrialOptions& options) {
  const Jobs& jobs = std::get<Jobs>(scenario.workload);
  const Draws draws{scenario.seed, options.number};
  const Stragglers stragglers{scenario.faults.ranks, scenario.cluster->gpus(), draws};
  network.start_trial(stragglers.faults(), scenario.faults.traffic);
  const CourierSetting setting{network,
                               plans,
                               stragglers,
                               draws,
                               options.meter.part(1.0 / jobs.iterations),
                               options.on_message,
                               options.on_activity};
  const auto courier = times_every_message(scenario, plans, options.exact)
                           ? message_courier(setting)
                           : flow_courier(setting);
  Walker walker{jobs, setting, *courier};
  if (!walker.run(options.deadline)) return std::nullopt;
  Trial trial{.timings = walker.spans(), .carried = courier->carried(), .jobs = walker.job_times()};
  trial.time = std::ranges::max(trial.timings.back(), {}, &Interval::end).end;
  if (trial.time > options.deadline) return std::nullopt;
  if (trial.time > longest_run) throw lasts_too_long();
  return trial;
}

}  // namespace collsim
