#include "sim/studies/run/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/workloads/one_call.hpp"
#include "sim/workloads/replay_facts.hpp"
#include "sim/workloads/training/facts.hpp"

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
      result.timed.events <= most_advisable_events ? ", which --exact does" : "");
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

}  // namespace

std::vector<std::string> warnings_of(const Scenario& scenario,
                                     const std::vector<std::vector<CallTimes>>& calls,
                                     const RunResult& result) {
  std::vector<std::string> warnings;
  if (auto timeout = timeout_warning(scenario, calls, result))
    warnings.push_back(std::move(*timeout));
  if (scenario.campaign && scenario.faults.pass()) {
    warnings.emplace_back(
        "the campaign repeats the run that was simulated, so a fault that comes and goes strikes "
        "in every run or in none: give enough 'iterations' to span its period, or count it under "
        "'mtbf'");
  }
  for (const Job& job : scenario.workload.jobs) {
    if (job.training && !job.training->straddling.empty()) {
      warnings.push_back(
          fmt::format("some {0} groups straddle NVLink domains, so their traffic crosses the "
                      "network, though each would fit in one: "
                      "put that axis first in 'order', add nodes until whole groups fill the "
                      "domains, or choose a parallelism that divides a domain's GPUs",
                      job.training->straddling));
    }
    if (!job.replay) continue;
    for (const auto& [what, count] : job.replay->not_modelled)
      warnings.push_back(fmt::format("the trace has {}: {}", what, count));
  }
  if (result.timed.relative_error > notable_error) warnings.push_back(error_warning(result));
  if (!result.check.fallback.empty())
    warnings.push_back("the data check ran on the CPU, because " + result.check.fallback);
  return warnings;
}

}  // namespace collsim
