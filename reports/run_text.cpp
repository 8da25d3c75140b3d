#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/run_report.hpp"
#include "reports/summary.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

/// Whether there is nothing to tell of its jobs.
bool is_plain_call(const Workload& workload) {
  const Job& first = workload.jobs.front();
  return workload.is_one_call() && first.name.empty() && !first.traced;
}

std::string collective_headline(const Collective& collective) {
  auto text = fmt::format("{} of {} {}", name_of(collective.op), to_text(collective.size()),
                          name_of(collective.type));
  if (reduces(collective.op)) text += fmt::format(" ({})", name_of(collective.reduction));
  text += " on " + counted(collective.rank_count(), "rank");
  if (has_root(collective.op)) text += fmt::format(", root {}", collective.root);
  return fmt::format("{}, by {}", text, name_of(collective.algorithm));
}

std::string estimate_line(std::string_view label, std::string_view name, Seconds time,
                          const Confidence& confidence) {
  const auto [low, high] = confidence;
  std::string interval;
  if (low && high) {
    interval = fmt::format("{} to {}", to_text(*low), to_text(*high));
  } else if (low) {
    interval = "at least " + to_text(*low);
  }
  if (!interval.empty()) interval = fmt::format(" (95% confidence: {})", interval);
  return summary_line(label, fmt::format("{:<5}{}{}", name, to_text(time), interval));
}

std::string distribution_lines(const std::string& of, const TimeSummary& times) {
  return estimate_line(of + "s", "mean", times.mean, times.of_mean) +
         estimate_line("", "p50", times.p50, times.of_p50) +
         estimate_line("", "p90", times.p90, times.of_p90) +
         estimate_line("", "p99", times.p99, times.of_p99) +
         summary_line("",
                      fmt::format("max  {}, in {} {}", to_text(times.max), of, times.worst_number));
}

std::string time_lines(const RunResult& result) {
  auto time = to_text(result.time);
  if (const auto iterations = std::ssize(result.timings); iterations > 1) {
    time += fmt::format(" for {}, {} each", counted(iterations, "iteration"),
                        to_text(result.time / iterations));
  }
  if (result.trials) {
    time += fmt::format(" (median of {}: trial {})", counted(result.trials->count, "trial"),
                        result.trial);
  } else if (result.trial > 0) {
    time += fmt::format(" (trial {})", result.trial);
  }
  std::string lines = summary_line("time", time);
  if (result.range) {
    lines += summary_line("", fmt::format("most real clusters would take {} to {}",
                                          to_text(result.time * result.range->low),
                                          to_text(result.time * result.range->high)));
  }
  if (result.healthy) {
    lines += summary_line(
        "slowdown",
        fmt::format("{:.2f} times the healthy cluster's {}{}", result.healthy->slowdown,
                    to_text(result.healthy->time), result.trials ? ", on average" : ""));
  }
  if (result.trials) lines += distribution_lines("trial", *result.trials);
  if (result.iterations) lines += distribution_lines("iteration", *result.iterations);
  return lines;
}

std::string busiest_link_line(const Cluster& cluster, const BusiestLink& busiest) {
  return summary_line(
      "busiest link",
      fmt::format("{} -> {}: {}, {:.1f}% of its {}", cluster.name(cluster.source(busiest.link)),
                  cluster.name(cluster.target(busiest.link)), to_text(busiest.bytes),
                  100 * busiest.load(),
                  to_text(cluster.cable_of(busiest.link).spec.bandwidth * busiest.share)));
}

std::string check_lines(const CheckResult& check) {
  if (check.status == CheckResult::Status::off) return summary_line("data check", "off");
  if (check.status == CheckResult::Status::fail) {
    return summary_line("data check", "FAILED: " + check.failure);
  }
  const auto extent = check.elements < check.total_elements
                          ? fmt::format("a sample of {} of {}", with_commas(check.elements),
                                        counted(check.total_elements, "element"))
                          : "all " + counted(check.elements, "element");
  const Rounding& rounding = check.rounding;
  std::string text =
      summary_line("data check", fmt::format("passed: {}, on {}", extent, check.backend));
  if (rounding.max_relative_error == 0) return text + summary_line("rounding", "none");
  return text +
         summary_line("rounding",
                      fmt::format("an L2 error of {:.3g} against float64, with a bias of {:+.2g}",
                                  rounding.relative_l2_error(), rounding.bias())) +
         summary_line("", fmt::format("the worst element is off by {:.3g} of itself",
                                      rounding.max_relative_error));
}

std::string library_line(const Scenario& scenario, const RunResult& result) {
  std::string text{library_name(scenario)};
  if (result.protocol) {
    text += fmt::format(", {} protocol on {}", name_of(*result.protocol),
                        counted(result.channels, "channel"));
  }
  return summary_line("library", text);
}

std::string candidate_lines(const std::vector<Candidate>& candidates) {
  std::string lines;
  for (const auto& [algorithm, time, protocol] : candidates) {
    const std::string_view label = protocol ? "tuner expected" : "auto weighed";
    const auto name = fmt::format("{} {}", name_of(algorithm), protocol ? name_of(*protocol) : "");
    lines += summary_line(lines.empty() ? label : "",
                          fmt::format("{:<18}{}", name, time ? to_text(*time) : "slower"));
  }
  return lines;
}

std::string flow_lines(const Cluster& cluster, const std::vector<Flow>& flows,
                       const std::vector<Interval>& timings) {
  constexpr std::size_t most_shown = 16;
  std::string lines;
  for (std::size_t index = 0; index < std::min(flows.size(), most_shown); ++index) {
    const auto& flow = flows[index];
    lines += summary_line(
        index == 0 ? "arrivals" : "",
        fmt::format("{} -> {}: {} at {}", cluster.name(flow.from), cluster.name(flow.to),
                    to_text(flow.size), to_text(Seconds{timings[index].end})));
  }
  if (flows.size() > most_shown) lines += summary_line("", "... and more, which --json lists");
  return lines;
}

std::string output_lines(DataType type, const CheckResult& check) {
  std::string lines = check.outputs.empty() ? "" : "\nOutputs\n";
  for (std::size_t rank = 0; rank < check.outputs.size(); ++rank) {
    std::string values;
    for (const auto& value : element_values(type, check.outputs[rank])) {
      if (!values.empty()) values += ' ';
      values += std::visit([](auto number) { return fmt::format("{}", number); }, value);
    }
    lines += summary_line(fmt::format("rank {}", rank), values.empty() ? "none" : values);
  }
  return lines;
}

}  // namespace

std::string run_headline(const Workload& workload, const RunResult& result) {
  if (const auto* flows = flows_of(workload)) return counted(std::ssize(*flows), "flow");
  return is_plain_call(workload) ? collective_headline(result.collectives.front().collective)
                                 : jobs_headline(workload);
}

std::string run_text(const Scenario& scenario, const RunResult& result,
                     std::span<const std::string> verdicts) {
  const auto& cluster = *scenario.cluster;
  const Collective* collective =
      result.collectives.size() == 1 ? &result.collectives.front().collective : nullptr;
  const auto* flows = flows_of(scenario.workload);

  auto text = fmt::format("{}\n\n{}\n\n", run_headline(scenario.workload, result),
                          fmt::join(verdicts, "\n"));
  text += summary_line("cluster", cluster_in_brief(cluster));
  text += library_line(scenario, result);
  if (collective != nullptr && collective->msccl) text += msccl_text(*collective->msccl);
  text += time_lines(result);
  if (collective != nullptr && result.algbw != Bandwidth{}) {
    std::string_view over =
        scenario.workload.jobs.front().program->computes() ? ", in a call" : ", over the whole run";
    if (scenario.workload.is_one_call()) over = "";
    text += summary_line("bandwidth", fmt::format("algbw {}, busbw {}{}", to_text(result.algbw),
                                                  to_text(result.busbw), over));
  }
  text += figure_lines(run_figures(scenario, result));
  text += fidelity_lines(scenario.workload, result.timed);
  if (result.busiest_link) text += busiest_link_line(cluster, *result.busiest_link);
  if (flows != nullptr) text += flow_lines(cluster, *flows, result.timings.back());
  if (!result.collectives.empty())
    text += check_lines(result.check) + candidate_lines(result.candidates);
  if (!is_plain_call(scenario.workload)) text += jobs_text(scenario.workload, result);
  if (result.campaign) text += campaign_text(*scenario.campaign, *result.campaign);
  if (result.explanation) text += explanation_text(cluster, *result.explanation, result.time);
  return collective != nullptr ? text + output_lines(collective->type, result.check) : text;
}

}  // namespace collsim
