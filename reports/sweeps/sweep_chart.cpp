#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/named_figures.hpp"
#include "reports/summary.hpp"
#include "reports/svg_chart.hpp"
#include "reports/sweeps/sweep_report.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_colours = 16;
constexpr std::size_t most_panels = 12;
constexpr double seconds_a_day = 86400;

/// Takes one out of `axes`.
SweepAxis taken(std::vector<SweepAxis>& axes, std::size_t position) {
  SweepAxis axis = std::move(axes[position]);
  axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(position));
  return axis;
}

/// Keeps the first few, and says so.
template <class Items>
void keep_first(std::size_t most, Items& items, std::string_view what, SvgChart& chart) {
  if (items.size() <= most) return;
  chart.notes.push_back(fmt::format("These are the first {} of {} {}.", most, items.size(), what));
  items.resize(most);
}

std::string days_text(double days) { return fmt::format("{:g} days", days); }

/// `unit` is what the axis counts in.
SvgChart::Axis axis_of(Limit measure, double unit, const Goal& goal) {
  static const std::map<Limit, std::string> labels{{Limit::time, "time"},
                                                   {Limit::p99, "p99"},
                                                   {Limit::finish, "time to train"},
                                                   {Limit::tokens_per_s, "tokens a second"},
                                                   {Limit::wait, "mean wait"},
                                                   {Limit::p90_wait, "p90 wait"},
                                                   {Limit::cost, "cost"},
                                                   {Limit::run_cost, "cost of the run"},
                                                   {Limit::power, "power"}};
  SvgChart::Axis axis{labels.at(measure), [=](double value) {
                        return unit == seconds_a_day ? days_text(value)
                                                     : limit_value_text(measure, value, value);
                      }};
  if (measure == Limit::finish && goal.confidence)
    axis.label += fmt::format(", at {:g}% confidence", 100 * *goal.confidence);
  if (const auto bound = goal.bounds.find(measure); bound != goal.bounds.end())
    axis.limit = {bound->second / unit, "the limit: " + axis.text(bound->second / unit)};
  return axis;
}

/// The aim against the time, with a colour for each choice.
SvgChart plan_chart(const SweepReport& report, const CapacityPlan& plan) {
  const Goal& goal = plan.goal;
  const Design& example = report.designs[plan.best.value_or(plan.pareto.front())];
  const Limit time = measure_of_time(example, goal);
  const Limit cost = goal.minimize == Aim::power ? Limit::power : measure_of_cost(goal);
  const double unit = time == Limit::finish && value_under(time, example, goal) > seconds_a_day / 4
                          ? seconds_a_day
                          : 1;
  // Where there would be too many colours, the last choices share theirs.
  std::vector<SweepAxis> axes = axes_of(report);
  std::erase_if(axes, [](const SweepAxis& axis) { return axis.kind != SweepAxis::Kind::choice; });
  while (joined(axes, report.designs.size()).values.size() > most_colours / 2) axes.pop_back();
  const SweepAxis colours = joined(axes, report.designs.size());
  SvgChart chart{
      .legend = colours.settings,
      .notes = {goal_text(goal) + ". The ring marks the choice, and hollow dots break a limit."},
      .x = axis_of(cost, 1, goal),
      .y = axis_of(time, unit, goal),
      .has_lines = false,
      .panels = {{"", std::vector<std::vector<SvgChart::Dot>>(colours.values.size())}}};
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    const Design& design = report.designs[point];
    if (!design.figures.is_usable()) continue;
    chart.panels[0].series[colours.value_at[point]].push_back(
        {value_under(cost, design, goal), value_under(time, design, goal) / unit,
         !plan.verdicts[point].meets, point == plan.best});
  }
  return chart;
}

/// The figure by which its points are compared.
std::string compared_figure(const SweepReport& report) {
  if (report.has_campaigns) return "campaign.time_s";
  if (std::ranges::any_of(report.designs,
                          [](const Design& one) { return one.figures.fleet.has_value(); }))
    return "fleet.mean_wait_s";
  const auto trains = [](const Design& one) { return one.figures.training.has_value(); };
  return std::ranges::any_of(report.designs, trains) ? "tokens_per_s" : "time_s";
}

/// The user's, or else the longest of those that are not the main choice.
std::size_t axis_along(const std::vector<SweepAxis>& axes, std::optional<std::size_t> key) {
  const SweepAxis* choice = &axes[choice_axis(axes)];
  return std::ranges::max_element(axes, {},
                                  [&](const SweepAxis& axis) {
                                    return std::tuple{std::ranges::count(axis.keys, key),
                                                      &axis != choice, axis.values.size(), &axis};
                                  }) -
         axes.begin();
}

/// A colour for each value of the main choice, and a panel for each setting of the other keys.
SvgChart curves_chart(const SweepReport& report, const TableLayout& layout) {
  const std::size_t points = report.designs.size();
  std::vector<SweepAxis> axes = axes_of(report);
  const SweepAxis along = taken(axes, axis_along(axes, layout.along));
  const SweepAxis colours = axes.empty() ? joined({}, points) : taken(axes, choice_axis(axes));
  const SweepAxis panels = joined(axes, points);
  const std::string figure = layout.charted.empty() ? compared_figure(report) : layout.charted;
  const bool in_days =
      figure == "campaign.time_s" && figure_at(report, 0, figure) > 2 * seconds_a_day;
  static const std::map<std::string, std::string> labels{
      {"time_s", "time"},
      {"fleet.mean_wait_s", "mean wait"},
      {"tokens_per_s", "tokens a second"},
      {"campaign.time_s", "time of the campaign"}};
  SvgChart chart{.legend = colours.settings,
                 .x = {.label = along.name, .names = along.values},
                 .y = {.label = labels.contains(figure) ? labels.at(figure) : figure,
                       .text =
                           [=](double value) {
                             return in_days ? days_text(value) : figure_text(figure, value);
                           },
                       .from_zero = true}};
  keep_first(most_colours, chart.legend, "values of " + colours.name, chart);
  for (const std::string& title : panels.settings) chart.panels.push_back({title});
  keep_first(most_panels, chart.panels, "cases", chart);
  for (SvgChart::Panel& panel : chart.panels) panel.series.resize(chart.legend.size());
  for (std::size_t point = 0; point < points; ++point) {
    if (panels.value_at[point] >= most_panels || colours.value_at[point] >= most_colours) continue;
    const auto value =
        report.designs[point].figures.is_usable() ? figure_at(report, point, figure) : std::nullopt;
    chart.panels[panels.value_at[point]].series[colours.value_at[point]].push_back(
        {1.0 * along.value_at[point], value.value_or(NAN) / (in_days ? seconds_a_day : 1)});
  }
  for (SvgChart::Panel& panel : chart.panels) {
    for (auto& dots : panel.series) std::ranges::stable_sort(dots, {}, &SvgChart::Dot::x);
  }
  return chart;
}

std::string extremes_of(const SweepReport& report, const std::string& figure) {
  std::multimap<double, std::size_t> points;
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    if (const auto value = figure_at(report, point, figure)) points.emplace(*value, point);
  }
  const auto at = [&](const auto& entry) {
    return fmt::format("{} with {}", figure_text(figure, entry.first),
                       settings_text(report, entry.second));
  };
  return fmt::format("{} runs from {} to {}.", figure, at(*points.begin()), at(*points.rbegin()));
}

}  // namespace

std::string sweep_svg(const SweepReport& report, const TableLayout& layout) {
  const bool plans =
      report.plan && !report.plan->pareto.empty() && !layout.along && layout.charted.empty();
  SvgChart chart = plans ? plan_chart(report, *report.plan) : curves_chart(report, layout);
  const bool is_of_speed = layout.charted.empty() || layout.charted == compared_figure(report) ||
                           layout.charted.ends_with("bw_bytes_per_s");
  const std::vector<std::string> verdicts =
      is_of_speed ? sweep_verdicts(report) : std::vector{extremes_of(report, layout.charted)};
  chart.title = verdicts.front();
  if (verdicts.size() > 1) chart.notes.insert(chart.notes.begin(), verdicts[1]);
  std::string alike = report.subject;
  if (const std::string fixed = fixed_settings(report); !fixed.empty())
    alike += (alike.empty() ? "" : ", ") + fixed;
  if (!alike.empty()) chart.notes.push_back("Throughout: " + alike + '.');
  if (!std::ranges::all_of(report.designs, &Figures::is_usable, &Design::figures))
    chart.notes.emplace_back("Points that were refused or do not fit in memory are left out.");
  const auto is_guessed = [](const Design& one) { return one.bill && one.bill->illustrative; };
  const auto has_money = [](const std::string& text) {
    return text.find('$') != std::string::npos;
  };
  if (std::ranges::any_of(report.designs, is_guessed) &&
      (plans || std::ranges::any_of(verdicts, has_money) || layout.charted.ends_with("usd")))
    chart.notes.emplace_back("Prices are illustrative.");
  return svg_of(chart);
}

}  // namespace collsim
