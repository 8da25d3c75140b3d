#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/svg_chart.hpp"
#include "reports/sweeps/sweep_axes.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_charted_lines = 32;

/// Gives the chart its axis of time, and the series that axis's unit.
void label_times(SvgChart& chart, std::string label) {
  constexpr double day = 86400;
  double longest = 0;
  for (const auto& series : chart.series) {
    for (const auto& [x, seconds] : series.points) longest = std::fmax(longest, seconds);
  }
  const bool in_days = longest > 2 * day;
  chart.y = {std::move(label), [in_days](double time) {
               return in_days ? fmt::format("{:g} days", time) : to_text(Seconds{time});
             }};
  for (auto& series : chart.series) {
    for (auto& [x, seconds] : series.points) seconds /= in_days ? day : 1;
  }
}

SvgChart plan_chart(const SweepReport& report, const CapacityPlan& plan) {
  const bool by_run = plan.goal.minimize == Aim::run_cost;
  SvgChart chart{.title = goal_text(plan.goal),
                 .x = {by_run ? "cost of the run" : "cost",
                       [](double cost) { return to_text(Dollars{cost}); }},
                 .series = {{"the Pareto front"},
                            {"outside the limits", {}, false},
                            {"within the limits", {}, false},
                            {"chosen", {}, false, true}}};
  const auto place = [&](std::size_t point) {
    const Design& design = report.designs[point];
    const Verdict& verdict = plan.verdicts[point];
    return std::pair{(by_run ? verdict.run_cost.value_or(Dollars{}) : design.bill->cost).count,
                     verdict.finish.value_or(design.figures.time()).count()};
  };
  for (const std::size_t point : plan.pareto) chart.series[0].points.push_back(place(point));
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    if (report.designs[point].figures.is_usable())
      chart.series[plan.verdicts[point].meets ? 2 : 1].points.push_back(place(point));
  }
  if (plan.best) chart.series[3].points.push_back(place(*plan.best));
  const bool trains = report.has_campaigns || plan.goal.tokens;
  if (const auto limit = plan.goal.bounds.find(trains ? Limit::finish : Limit::time);
      limit != plan.goal.bounds.end() && !plan.pareto.empty()) {
    double dearest = 0;
    for (const auto& series : chart.series) {
      for (const auto& [cost, time] : series.points) dearest = std::max(dearest, cost);
    }
    chart.series.push_back({"the limit", {{0, limit->second}, {dearest, limit->second}}});
  }
  label_times(chart, trains ? "time to train" : "time");
  return chart;
}

/// Along the axis with the most values, with a line for each setting of the others.
SvgChart curves_chart(const SweepReport& report) {
  const std::vector<SweepAxis> axes = axes_of(report);
  const SweepAxis& along =
      *std::ranges::max_element(axes, {}, [](const SweepAxis& axis) { return axis.values.size(); });
  SvgChart chart{.title = "Time by " + along.name,
                 .x = {.label = along.name, .names = along.values}};
  std::map<std::string, std::size_t> lines;
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    std::string name;
    for (const SweepAxis& axis : axes) {
      if (&axis != &along) name += (name.empty() ? "" : ", ") + axis.settings[axis.value_at[point]];
    }
    const std::size_t line = lines.try_emplace(name, lines.size()).first->second;
    if (line >= most_charted_lines) continue;
    if (line == chart.series.size()) chart.series.push_back({name.empty() ? "time" : name});
    const Figures& figures = report.designs[point].figures;
    const Seconds time = figures.campaign ? figures.campaign->time : figures.time();
    chart.series[line].points.emplace_back(along.value_at[point],
                                           figures.is_usable() ? time.count() : NAN);
  }
  if (lines.size() > most_charted_lines)
    chart.title +=
        fmt::format(", for the first {} of {} settings", most_charted_lines, lines.size());
  label_times(chart, report.has_campaigns ? "time of the campaign" : "time");
  return chart;
}

}  // namespace

std::string sweep_svg(const SweepReport& report) {
  SvgChart chart = report.plan ? plan_chart(report, *report.plan) : curves_chart(report);
  chart.notes = {sweep_verdicts(report).front(), report.subject};
  if (const std::string fixed = fixed_settings(report); !fixed.empty())
    chart.notes.push_back("Throughout, " + fixed + '.');
  if (!std::ranges::all_of(report.designs, &Figures::is_usable, &Design::figures))
    chart.notes.emplace_back("Points that were refused or do not fit in memory are left out.");
  if (report.plan && std::ranges::any_of(report.designs, [](const Design& one) {
        return one.bill && one.bill->illustrative;
      }))
    chart.notes.emplace_back("Prices are illustrative.");
  return svg_of(chart);
}

}  // namespace collsim
