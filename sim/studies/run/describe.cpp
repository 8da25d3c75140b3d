#include "sim/studies/run/describe.hpp"
#include "sim/workloads/training/facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "sim/libraries/nccl/settings.hpp"
#include "sim/studies/run/doubts.hpp"
#include "sim/workloads/one_call.hpp"
#include "sim/workloads/trace_facts.hpp"

namespace collsim {
namespace {

/// PyTorch's default for a process group on NCCL.
constexpr std::chrono::minutes watchdog_timeout{10};
/// NCCL_IB_TIMEOUT and NCCL_IB_RETRY_CNT by default: 7 tries of 4.096 us x 2^20.
constexpr std::chrono::seconds retry_timeout{30};

constexpr double notable_error = 0.02;
/// Some minutes' worth.
constexpr double most_advisable_events = 1e9;

std::string error_warning(const RunResult& result) {
  const double error = result.timed.relative_error;
  return fmt::format(
      "the time may be off by {:.0f}%, or {}, so take a smaller difference between two runs for a "
      "tie. Each call was timed as a whole, not message by message{}",
      100 * error, to_text(result.time * error),
      result.timed.events <= most_advisable_events ? ", which --fidelity messages does" : "");
}

std::optional<std::string> timeout_warning(const Scenario& scenario,
                                           const std::vector<std::vector<CallTimes>>& calls,
                                           const RunResult& result) {
  Duration longest{};
  for (const auto& of_job : calls) {
    for (const CallTimes& times : of_job) longest = std::max(longest, times.longest);
  }
  const auto is_long_outage = [&](const LinkFault& fault) {
    return fault.share == 0 && fault.window.duration > retry_timeout &&
           fault.window.start + retry_timeout < result.time;
  };
  if (longest > retry_timeout && std::ranges::any_of(scenario.faults.links, is_long_outage)) {
    return fmt::format(
        "a real job would probably abort: a rank spends {} in one call, and NCCL gives up on a "
        "link "
        "that is down for {} (NCCL_IB_TIMEOUT)",
        to_text(longest), to_text(retry_timeout));
  }
  if (flows_of(scenario.workload) != nullptr) return std::nullopt;
  if (longest <= watchdog_timeout) {
    if (!result.trials || result.trials->max - result.time + longest <= watchdog_timeout)
      return std::nullopt;
    return fmt::format(
        "a real job may abort in the slowest trial, past the {} minutes of PyTorch's NCCL "
        "watchdog: --trial {} replays it",
        watchdog_timeout.count(), result.trials->worst_number);
  }
  return fmt::format(
      "a real job would probably abort: a rank spends {} in one call, and PyTorch's NCCL watchdog "
      "allows {} minutes",
      to_text(longest), watchdog_timeout.count());
}

/// Why a result may not be what a real job would give, worst first. `calls` are by job.
std::vector<std::string> warnings_of(const Scenario& scenario,
                                     const std::vector<std::vector<CallTimes>>& calls,
                                     const RunResult& result) {
  std::vector<std::string> warnings;
  if (auto timeout = timeout_warning(scenario, calls, result))
    warnings.push_back(std::move(*timeout));
  for (const Job& job : scenario.workload.jobs) {
    if (job.training && !job.training->straddling.empty()) {
      warnings.push_back(
          fmt::format("some {0} groups straddle NVLink domains, so their traffic crosses the "
                      "network, though each would fit in one: "
                      "put that axis first in 'order', add nodes until whole groups fill the "
                      "domains, or choose a parallelism that divides a domain's GPUs",
                      job.training->straddling));
    }
    if (!job.traced) continue;
    for (const auto& [what, count] : job.traced->not_modelled)
      warnings.push_back(fmt::format("the trace has {}: {}", what, count));
  }
  if (result.timed.relative_error > notable_error) warnings.push_back(error_warning(result));
  const Rounding& rounding = result.check.rounding;
  for (const auto& [count, what] : {std::pair{rounding.overflows, "overflowed their type"},
                                    {rounding.underflows, "underflowed to zero"}}) {
    if (count > 0)
      warnings.push_back(fmt::format(
          "{} of the {} outputs that were checked {}{}", count, result.check.elements, what,
          result.check.corrupted ? "" : ": scale the inputs, or use a wider dtype"));
  }
  if (const auto lone = lone_collective(scenario.workload); lone && lone->data.flushed > 0)
    warnings.push_back(
        fmt::format("{} of the files' values became zero when they were rounded to {}",
                    lone->data.flushed, name_of(lone->type)));
  if (!scenario.faults.flips.empty() && result.check.status == CheckResult::Status::off)
    warnings.emplace_back("a flipped bit shows only in the data check, which is off");
  if (!result.check.fallback.empty())
    warnings.push_back("the data check ran on the CPU, because " + result.check.fallback);
  return warnings;
}

std::optional<BusiestLink> busiest_link(const Scenario& scenario, const Trial& trial) {
  const Cluster& cluster = *scenario.cluster;
  std::vector<double> shares(cluster.links(), 1);
  for (const LinkFault& fault : scenario.faults.links) {
    for (const LinkId link : fault.links)
      shares[link] *= fault.window.lasts_until(trial.time) && fault.share > 0 ? fault.share : 1;
  }
  std::optional<BusiestLink> busiest;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const Cable& cable = cluster.cable_of(link);
    if (trial.carried[link] == 0 || cable.medium == Medium::pcie) continue;
    const Bytes bytes{std::llround(std::min(trial.carried[link], 9e18))};
    const Bandwidth rate{trial.carried[link] / Seconds{std::max(trial.time, Duration{1})}.count()};
    const BusiestLink own{link, bytes, rate / cable.spec.bandwidth, shares[link]};
    // Rounding must not decide among equals.
    if (!busiest || own.load() > busiest->load() * (1 + 1e-9)) busiest = own;
  }
  return busiest;
}

Bandwidth rate_of(double bytes, Seconds time) {
  return {time > Seconds{} ? bytes / time.count() : 0};
}

std::vector<CollectiveResult> collectives_in(const Plans& plans, const Trial& trial) {
  std::vector<CollectiveResult> all;
  std::set<std::pair<std::uint32_t, std::uint32_t>> listed;
  for (const Plan& plan : plans.initial()) {
    const auto& [group, job, communication, label, calls] = plan.use;
    auto collective =
        listed.emplace(job, communication).second ? plans.collective(plan) : std::nullopt;
    if (!collective) continue;
    const CallTimes& times = trial.calls[job][communication];
    const Bandwidth algbw =
        rate_of(1.0 * collective->listed_size().count * times.calls, times.total);
    const Bandwidth busbw = algbw * collective->bus_factor();
    all.push_back({job, plans.workload().jobs[job].program->labels[label], std::move(*collective),
                   plan.shared->choice, times, algbw, busbw});
  }
  return all;
}

/// The bandwidth is over the whole time, as in nccl-tests, unless the workload also computes.
void describe_only_collective(const Plans& plans, RunResult& result) {
  const CollectiveResult& only = result.collectives.front();
  result.algorithm = only.choice.algorithm;
  result.protocol = only.choice.protocol;
  result.channels = only.choice.channels;
  if (result.candidates.empty()) result.candidates = only.choice.candidates;
  const Workload& workload = plans.workload();
  if (workload.jobs.size() > 1) return;
  const double bytes =
      1.0 * only.collective.listed_size().count * plans[0].use.calls * workload.iterations;

  result.algbw =
      workload.jobs.front().program->computes() ? only.algbw : rate_of(bytes, result.time);
  result.busbw = result.algbw * only.collective.bus_factor();
}

/// A flow lasts from its sender's start to its receiver's end.
void describe_flows(const std::vector<Flow>& flows, RunResult& result) {
  std::vector<Interval>& spans = result.timings.front();
  double bytes = 0;
  for (std::size_t flow = 0; flow < flows.size(); ++flow) {
    spans[flow] = {spans[2 * flow].start, spans[2 * flow + 1].end};
    bytes += flows[flow].size.count;
  }
  spans.resize(flows.size());
  result.algbw = result.busbw = rate_of(bytes, result.time);
}

}  // namespace

std::vector<Duration> iteration_times(const std::vector<std::vector<Interval>>& timings) {
  std::vector<Duration> times;
  Duration before{};
  for (const std::vector<Interval>& ranks : timings) {
    const Duration end = std::ranges::max(ranks, {}, &Interval::end).end;
    times.push_back(end - std::exchange(before, end));
  }
  return times;
}

void describe_trial(const Simulation& simulation, Trial trial, RunResult& result) {
  const Plans& plans = simulation.plans();
  result.time = trial.time;
  result.messages = static_cast<std::int64_t>(std::min(plans.messages(), 9e18));
  result.timed = {plans.fidelity(),      std::llround(plans.calls()),
                  trial.simulated_ranks, trial.relative_error(),
                  plans.events(),        plans.is_bundled()};
  result.busiest_link = busiest_link(simulation.scenario(), trial);
  result.collectives = collectives_in(plans, trial);
  if (trial.timings.size() > 1) result.iterations = summarise(iteration_times(trial.timings));
  result.pauses = std::move(trial.pauses);
  result.timings = std::move(trial.timings);
  for (JobTimes& times : trial.jobs) result.jobs.push_back({std::move(times)});
  if (result.collectives.size() == 1) describe_only_collective(plans, result);
  if (const auto* flows = flows_of(plans.workload())) describe_flows(*flows, result);
  result.range = range_of(simulation.scenario(), result);
  result.warnings = warnings_of(simulation.scenario(), trial.calls, result);
}

std::vector<double> on_every_link(const ReducedTopology& topology, std::vector<double> carried) {
  if (topology.cluster().routing == Routing::ecmp) return carried;
  for (VertexId vertex = 0; vertex < topology.cluster().vertices.size(); ++vertex) {
    for (const Bundle& bundle : topology.bundles(topology.group_of(vertex))) {
      for (const LinkId link : topology.ports(vertex).subspan(bundle.first_port, bundle.ports))
        carried[link] = carried[bundle.link];
    }
  }
  return carried;
}

}  // namespace collsim
