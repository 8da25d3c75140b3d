#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "reports/summary.hpp"
#include "reports/sweeps/sweep_report.hpp"

namespace collsim {
namespace {

using Points = std::vector<std::size_t>;

/// The points that differ only on one axis. One that does not fit in memory is in none.
std::vector<Points> contests_on(std::size_t choice, const std::vector<SweepAxis>& axes,
                                const SweepReport& report) {
  std::map<Points, Points> by_others;
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    if (!report.designs[point].figures.is_usable()) continue;
    Points others;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axis != choice) others.push_back(axes[axis].value_at[point]);
    }
    by_others[others].push_back(point);
  }
  std::vector<Points> contests;
  contests.reserve(by_others.size());
  for (auto& [others, points] : by_others) contests.push_back(std::move(points));
  return contests;
}

/// Those that the fastest does not beat, cheapest first.
Points leaders_among(Points points, const SweepReport& report) {
  const auto figures = [&](std::size_t point) -> const Figures& {
    return report.designs[point].figures;
  };
  const std::size_t best =
      std::ranges::min(points, {}, [&](std::size_t point) { return figures(point).pace(); });
  std::erase_if(points, [&](std::size_t point) { return figures(best).beats(figures(point)); });
  std::ranges::stable_sort(points, {},
                           [&](std::size_t point) { return report.designs[point].bill->cost; });
  return points;
}

std::string time_of(const Figures& figures) {
  return figures.campaign ? long_time_text(figures.campaign->time) : to_text(figures.time());
}

std::string fastest_verdict(const SweepReport& report) {
  constexpr std::size_t most_named = 6;
  const std::vector<SweepAxis> axes = axes_of(report);
  const SweepAxis& axis = axes[choice_axis(axes)];
  const std::vector<Points> contests = contests_on(choice_axis(axes), axes, report);
  if (contests.empty()) return "No point gave a result that can be used.";
  const auto named = [&](const Points& values) {
    std::vector<std::string_view> names;
    for (const std::size_t value : std::span{values}.first(std::min(values.size(), most_named)))
      names.emplace_back(axis.settings[value]);
    return fmt::format("{}{}", fmt::join(names, " and "),
                       values.size() > most_named ? " and more" : "");
  };
  const auto lead = [&](const Points& values) {
    return fmt::format("The fastest {} {}{}", values.size() > 1 ? "are" : "has", named(values),
                       values.size() > 1 ? " (a tie, cheapest first)" : "");
  };
  std::vector<Points> wins(axis.values.size());  // the contests that each leads
  std::vector<double> costs(axis.values.size());
  for (const Points& contest : contests) {
    for (const std::size_t point : leaders_among(contest, report)) {
      wins[axis.value_at[point]].push_back(contest.front());
      costs[axis.value_at[point]] += report.designs[point].bill->cost.count;
    }
  }
  const std::size_t most = std::ranges::max(wins, {}, &Points::size).size();
  Points winners;
  for (std::size_t value = 0; value < wins.size(); ++value) {
    if (wins[value].size() == most) winners.push_back(value);
  }
  std::ranges::stable_sort(winners, {}, [&](std::size_t value) { return costs[value]; });
  const std::string cases = fmt::format("{} of {}", with_commas(std::ssize(wins[winners[0]])),
                                        counted(std::ssize(contests), "case"));
  if (std::ranges::any_of(winners,
                          [&](std::size_t value) { return wins[value] != wins[winners[0]]; }))
    return fmt::format("The fastest depends on the case: {} each lead in {}.", named(winners),
                       cases);
  if (contests.size() > 1) return fmt::format("{} in {}.", lead(winners), cases);
  const auto [best, worst] = std::ranges::minmax(contests.front(), {}, [&](std::size_t point) {
    return report.designs[point].figures.pace();
  });
  const std::string time = time_of(report.designs[best].figures);
  if (contests.front().size() == 1)
    return fmt::format("Only {} can be used, and takes {}.", named(winners), time);
  if (winners.size() == contests.front().size())
    return fmt::format("{}, at {}.", lead(winners), time);
  return fmt::format("{}, at {}; the slowest, {}, takes {}.", lead(winners), time,
                     axis.values[axis.value_at[worst]], time_of(report.designs[worst].figures));
}

std::vector<std::string> plan_verdicts(const SweepReport& report, const CapacityPlan& plan) {
  if (!plan.best)
    return {fmt::format("No design meets the plan, of {} tried.",
                        with_commas(std::ssize(report.designs)))};
  static constexpr std::array superlatives{"cheapest design", "fastest design",
                                           "least power-hungry design",
                                           "design with the cheapest run"};
  const Design& best = report.designs[*plan.best];
  const Verdict& verdict = plan.verdicts[*plan.best];
  const std::string settings = settings_text(report, *plan.best);
  const bool by_run = plan.goal.minimize == Aim::run_cost;
  std::vector verdicts{fmt::format(
      "The {} within the limits costs {}{} and takes {}{}{}.",
      superlatives.at(std::size_t(plan.goal.minimize)),
      to_text(by_run ? verdict.run_cost.value_or(Dollars{}) : best.bill->cost),
      by_run ? " to run" : "", long_time_text(verdict.finish.value_or(best.figures.time())),
      settings.empty() ? "" : ": ", settings)};
  const auto& [runner_up, ahead, to_spare, error, within_error] = plan.lead;
  if (runner_up) {
    std::string doubt;
    if (error > 0 && (by_run || plan.goal.minimize == Aim::time))
      doubt = fmt::format(", which is {} the model's measured error of {:.0f}%",
                          within_error ? "within" : "beyond", 100 * error);
    verdicts.push_back(fmt::format("The next best, {}, is {:.1f}% behind{}.",
                                   settings_text(report, *runner_up), 100 * ahead, doubt));
  }
  if (report.is_bisected) {
    Points meeting;
    for (std::size_t point = 0; point < report.designs.size(); ++point) {
      if (plan.verdicts[point].meets) meeting.push_back(point);
    }
    const std::size_t smallest = std::ranges::min(meeting, {}, [&](std::size_t point) {
      return std::pair{report.designs[point].bill->count(Ware::gpu),
                       report.designs[point].bill->cost};
    });
    verdicts.push_back(fmt::format(
        "The smallest within the limits is {}. Only the {} that bisection tried were compared.",
        settings_text(report, smallest), counted(std::ssize(report.designs), "design")));
  }
  if (to_spare && *to_spare < error) {
    verdicts.push_back(
        fmt::format("It has {:.1f}% of time to spare, and real clusters take up to {:.0f}% longer "
                    "than predicted: calibrate, or leave a margin.",
                    100 * *to_spare, 100 * error));
  }
  return verdicts;
}

}  // namespace

std::vector<std::string> sweep_verdicts(const SweepReport& report) {
  if (report.plan) return plan_verdicts(report, *report.plan);
  std::vector verdicts{fastest_verdict(report)};
  const auto too_large = std::ranges::count_if(report.designs, [](const Design& one) {
    return one.figures.done() && !one.figures.is_usable();
  });
  if (too_large > 0)
    verdicts.push_back(fmt::format("{} not fit in memory, and cannot win.",
                                   counted(too_large, "point does", "points do")));
  return verdicts;
}

}  // namespace collsim
