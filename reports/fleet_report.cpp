#include "reports/fleet_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/summary.hpp"

namespace collsim {
namespace {

double in_hours(Seconds time) { return time / std::chrono::hours{1}; }

Json::Object service_json(const FleetFigures& jobs) {
  return {{"jobs", jobs.jobs},
          {"mean_wait_s", jobs.mean_wait.count()},
          {"p90_wait_s", jobs.p90_wait.count()},
          {"max_wait_s", jobs.max_wait.count()},
          {"makespan_s", jobs.makespan.count()},
          {"gpu_hours", in_hours(jobs.gpu_time)},
          {"utilization", jobs.utilization},
          {"goodput", jobs.goodput},
          {"interruptions", std::llround(jobs.interruptions)}};
}

/// The largest users of the cluster, in their given order.
std::string waits_table(std::string_view title, std::vector<FleetFigures> rows) {
  constexpr std::size_t most_rows = 16;
  const std::size_t all = rows.size();
  if (all < 2) return "";
  if (all > most_rows) {
    std::ranges::stable_sort(rows, std::greater{}, &FleetFigures::gpu_time);
    rows.resize(most_rows);
  }
  constexpr std::string_view line = "  {:<17} {:>9} {:>12} {:>12} {:>12} {:>12}\n";
  std::string text =
      '\n' + fmt::format(line, title, "jobs", "mean wait", "p90 wait", "longest", "utilization");
  for (const FleetFigures& row : rows) {
    text += fmt::format(line, row.name, with_commas(row.jobs), wait_text(row.mean_wait),
                        wait_text(row.p90_wait), wait_text(row.max_wait),
                        fmt::format("{:.1f}%", 100 * row.utilization));
  }
  return all > most_rows ? text + fmt::format("  and {} more, which --json has\n", all - most_rows)
                         : text;
}

}  // namespace

std::string wait_text(Seconds wait) {
  for (const auto& [least, length, unit] :
       {std::tuple{2, 86400, "days"}, {1, 3600, "h"}, {1, 60, "min"}}) {
    if (wait.count() >= least * length)
      return fmt::format("{:.4g} {}", wait.count() / length, unit);
  }
  return fmt::format("{:.3g} s", wait.count());
}

std::vector<FleetLoss> losses_of(const FleetResult& result) {
  using enum Use;
  const auto share = [&](auto... uses) { return (result.ledger[uses] + ...) / result.gpu_time; };
  return {{"idle", "no job that could use them", share(idle)},
          {"fragmentation", "GPUs that were free in the wrong shape", share(fragmentation)},
          {"placement", "jobs that were spread out", share(placement)},
          {"contention", "neighbours on the uplinks", share(contention)},
          {"damage", "a damaged fabric", share(damage)},
          {"failures", "restarts and work done again", share(rework, restarts)},
          {"checkpoints", "writing checkpoints", share(checkpoints)},
          {"repairs", "nodes under repair", share(repairs)}};
}

std::string fleet_title(const Fleet& fleet) {
  return fmt::format("{} on {}", counted(std::ssize(fleet.jobs), "job"),
                     counted(fleet.site.cluster->gpus(), "GPU"));
}

std::vector<std::string> fleet_verdicts(const FleetResult& result) {
  const FleetFigures& all = result.all;
  std::vector verdicts{fmt::format(
      "{}. They hold {:.1f}% of the GPUs' time, and {:.1f}% is work that is kept.",
      all.max_wait == Seconds{} ? "No jobs wait"
                                : fmt::format("Jobs wait {} on average, and one in ten {} or more",
                                              wait_text(all.mean_wait), wait_text(all.p90_wait)),
      100 * all.utilization, 100 * all.goodput)};
  if (result.is_overloaded()) {
    verdicts.push_back(
        fmt::format("Jobs ask for {:.2f} times the GPU time that there is while they arrive, so "
                    "the queue grows for as long as they do.",
                    result.load));
  }
  const auto& worst = *std::ranges::max_element(result.by_size, {}, &FleetFigures::mean_wait);
  if (worst.mean_wait > 2 * all.mean_wait)
    verdicts.push_back(fmt::format("Those of up to {} GPUs wait longest: {} on average.",
                                   worst.name, wait_text(worst.mean_wait)));
  const std::vector<FleetLoss> losses = losses_of(result);
  const FleetLoss& most =
      *std::ranges::max_element(losses.begin() + 1, losses.end(), {}, &FleetLoss::share);
  if (most.share >= 0.005)
    verdicts.push_back(fmt::format("Idleness aside, most is lost to {}: {:.1f}%.", most.meaning,
                                   100 * most.share));
  return verdicts;
}

std::string fleet_text(const Fleet& fleet, const FleetResult& result) {
  const FleetFigures& all = result.all;
  std::string text =
      fmt::format("{}\n\n{}\n\n", fleet_title(fleet), fmt::join(fleet_verdicts(result), "\n")) +
      summary_line("cluster", cluster_in_brief(*fleet.site.cluster)) +
      summary_line("scheduler", fmt::format("{}, with {} placement",
                                            backfill_names.at(std::size_t(fleet.backfill)),
                                            node_rule_names.at(std::size_t(fleet.rule)))) +
      summary_line("makespan", wait_text(all.makespan)) +
      summary_line("wait",
                   fmt::format("{} on average; p90 {}, longest {}", wait_text(all.mean_wait),
                               wait_text(all.p90_wait), wait_text(all.max_wait))) +
      summary_line("time", wait_text(all.mean_turnaround) +
                               " from a job's submission to its end, on average") +
      summary_line("GPU-hours", with_commas(std::llround(in_hours(all.gpu_time))) + " held");
  if (all.interruptions > 0)
    text += summary_line("interruptions", with_commas(std::llround(all.interruptions)));
  text += summary_line("goodput", fmt::format("{:5.1f}%", 100 * all.goodput));
  std::string_view label = "lost";
  for (const auto& [key, meaning, share] : losses_of(result)) {
    if (share > 1e-9)
      text += summary_line(std::exchange(label, ""),
                           fmt::format("{:5.1f}% {}: {}", 100 * share, key, meaning));
  }
  return text + waits_table("by name", result.by_name) + waits_table("GPUs, up to", result.by_size);
}

Json::Object fleet_json(const Fleet& fleet, const FleetResult& result) {
  Json::Object lost;
  for (const FleetLoss& loss : losses_of(result)) lost.emplace_back(loss.key, loss.share);
  Json::Object by_name;
  for (const FleetFigures& some : result.by_name)
    by_name.emplace_back(some.name, service_json(some));
  Json::Array by_size;
  for (const FleetFigures& some : result.by_size) {
    Json::Object members = service_json(some);
    members.emplace(members.begin(), "most_gpus", std::stoll(some.name));
    by_size.emplace_back(std::move(members));
  }
  Json::Object members = service_json(result.all);
  members.insert(members.end(), {{"lost", std::move(lost)},
                                 {"by_name", std::move(by_name)},
                                 {"by_size", std::move(by_size)}});
  return {{"time_s", result.all.mean_turnaround.count()},
          {"gpus", fleet.site.cluster->gpus()},
          {"fleet", std::move(members)}};
}

}  // namespace collsim
