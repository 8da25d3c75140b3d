#include "sim/studies/run/trial_details.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "sim/runtime/simulation.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

double steps_in_trial(const Workload& workload) {
  const auto* jobs = std::get_if<Jobs>(&workload);
  if (jobs == nullptr) return 0;
  double steps = 0;
  for (const Job& job : jobs->jobs) {
    for (const Worker& worker : job.graph->workers) {
      steps += job.graph->programs[worker.program].streams.front().size();
    }
  }
  return steps * jobs->iterations;
}

const Schedule& schedule_behind(const Simulation& simulation, const MessageRecord& record) {
  if (const auto& plans = simulation.schedules()->plans) return plans->all()[record.task].schedule;
  const Schedule* schedule = &simulation.schedule();
  for (const Restart& restart : simulation.restarts()) {
    if (restart.at < record.arrived) schedule = &restart.schedule;
  }
  return *schedule;
}

}  // namespace

void refuse_long_trace(const Scenario& scenario, const Simulation& simulation) {
  const double steps = steps_in_trial(scenario.workload);
  if (simulation.messages() + steps <= most_trace_events) return;
  throw InvalidConfig{
      "collective",
      fmt::format("a trial has {:.0f} messages{}, and the limit of a trace is {}",
                  simulation.messages() + steps, steps > 0 ? " and steps" : "", most_trace_events),
      "trace fewer GPUs, bytes or iterations; --report and --links have no such limit"};
}

void replay_activities(const Scenario& scenario, const RunResult& result, const OnActivity& visit,
                       Meter meter) {
  if (std::holds_alternative<Jobs>(scenario.workload)) {
    result.details->simulation->runner()({.number = result.trial,
                                          .exact = result.details->exact,
                                          .meter = meter,
                                          .on_activity = visit});
    return;
  }
  const bool meets = std::holds_alternative<Collective>(scenario.workload);
  for (const std::vector<Interval>& spans : result.timings) {
    const Duration all_there =
        meets ? std::ranges::max(spans, {}, &Interval::start).start : Duration{};
    for (std::uint32_t worker = 0; worker < spans.size(); ++worker) {
      const auto [start, end] = spans[worker];
      const Duration met = std::min(std::max(all_there, start), end);
      if (start < met) visit({worker, 0, Doing::waiting, {start, met}});
      if (met < end) visit({worker, 0, Doing::communicating, {met, end}});
    }
  }
}

std::vector<SentMessage> replay_messages(const Scenario& scenario, const RunResult& result,
                                         Meter meter) {
  const Simulation& simulation = *result.details->simulation;
  std::vector<MessageRecord> records;
  simulation.runner()({.number = result.trial,
                       .exact = true,
                       .meter = meter,
                       .on_message = [&](const MessageRecord& one) { records.push_back(one); }});
  std::ranges::sort(records, {}, [](const MessageRecord& one) {
    return std::tuple{one.began, one.task, one.connection, one.message};
  });

  const Draws draws{scenario.seed, result.trial};
  const auto network = simulation.network();
  Path path;
  std::vector<SentMessage> messages;
  for (const MessageRecord& record : records) {
    const Schedule& schedule = schedule_behind(simulation, record);
    const Connection& connection = schedule.connections.at(record.connection);
    if (connection.is_local()) continue;
    network->move_to(record.began);
    network->route(path, schedule, record.connection, draws);
    messages.push_back(
        {schedule.participants[connection.from], schedule.participants[connection.to],
         schedule.size(connection, record.message), record.began, record.left, record.arrived});
    for (const Load& load : path.loads) messages.back().links.push_back(load.link);
  }
  return messages;
}

}  // namespace collsim
