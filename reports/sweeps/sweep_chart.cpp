#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <pugixml.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "reports/summary.hpp"
#include "reports/sweeps/sweep_report.hpp"

namespace collsim {
namespace {

/// Lines or dots on two axes, as a picture for a slide.
struct SvgChart {
  struct Axis {
    std::string label;
    std::function<std::string(double)> text;
    std::vector<std::string> names;  // of the values 0, 1, ..., where they are no amounts
  };
  struct Series {
    std::string name;
    std::vector<std::pair<double, double>> points;  // a NaN breaks the line
    bool is_line = true;
    bool is_ringed = false;
  };

  std::string title;
  std::vector<std::string> notes;  // under the legend
  Axis x;
  Axis y;
  std::vector<Series> series;
};

constexpr double chart_width = 960;
constexpr double plot_left = 100;
constexpr double plot_right = 930;
constexpr double plot_top = 72;
constexpr double plot_bottom = 440;
constexpr double legend_row = 20;
/// Okabe and Ito's, which suit colour-blind readers. Dashes tell further lines apart.
constexpr std::array chart_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                   "#e69f00", "#56b4e9", "#000000", "#999999"};
constexpr std::array chart_dashes{"none", "7 4", "2 3", "9 3 2 3"};

/// From zero, or by decades where the values span several.
class ChartScale {
 public:
  ChartScale(const SvgChart::Axis& axis, std::vector<double> values, double from, double to)
      : from_{from}, to_{to} {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (!axis.names.empty()) {
      low_ = -0.5;
      high_ = axis.names.size() - 0.5;
      for (std::size_t at = 0; at < axis.names.size(); at += (axis.names.size() + 7) / 8)
        ticks.emplace_back(at, axis.names[at]);
      return;
    }
    const auto [least, most] =
        values.empty() ? std::ranges::minmax({0.0, 1.0}) : std::ranges::minmax(values);
    is_log_ = least > 0 && most > 50 * least;
    double step = 1;
    if (is_log_) {
      low_ = std::floor(std::log10(least));
      high_ = std::ceil(std::log10(most));
    } else if (most > 0) {
      step = std::pow(10, std::floor(std::log10(most / 2.5)));
      for (const double factor : {2.0, 2.5}) step *= most / step > 7 ? factor : 1;
      high_ = step * std::ceil(most / step);
    }
    for (int tick = 0; low_ + tick * step <= high_ + step / 2; ++tick) {
      const double value = is_log_ ? std::pow(10, low_ + tick) : tick * step;
      ticks.emplace_back(value, axis.text(value));
    }
  }

  double operator()(double value) const {
    return from_ + (to_ - from_) * ((is_log_ ? std::log10(value) : value) - low_) / (high_ - low_);
  }

  std::vector<std::pair<double, std::string>> ticks;

 private:
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 1;
  bool is_log_ = false;
};

using SvgAttributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add_element(pugi::xml_node parent, const char* tag, SvgAttributes attributes) {
  pugi::xml_node element = parent.append_child(tag);
  for (const auto& [name, value] : attributes) element.append_attribute(name) = value.c_str();
  return element;
}

std::string pixels(double value) { return fmt::format("{:.1f}", value); }

void add_text(pugi::xml_node svg, double x, double y, const std::string& text, const char* anchor,
              int size = 13) {
  add_element(svg, "text",
              {{"x", pixels(x)},
               {"y", pixels(y)},
               {"text-anchor", anchor},
               {"font-size", std::to_string(size)}})
      .text() = without_controls(text).c_str();
}

std::vector<std::string> wrapped(const std::vector<std::string>& paragraphs) {
  constexpr std::size_t letters_a_line = 125;
  std::vector<std::string> lines;
  for (std::string_view rest : paragraphs) {
    while (!rest.empty()) {
      const std::size_t end = rest.size() > letters_a_line
                                  ? std::min(rest.rfind(' ', letters_a_line), rest.size())
                                  : rest.size();
      lines.emplace_back(rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  return lines;
}

void add_series(pugi::xml_node svg, const SvgChart::Series& series, std::size_t number,
                const ChartScale& x, const ChartScale& y) {
  const char* colour = chart_colours.at(number % chart_colours.size());
  const auto dot = [&](double left, double top) {
    add_element(svg, "circle",
                {{"cx", pixels(left)},
                 {"cy", pixels(top)},
                 {"r", series.is_ringed ? "9" : "4"},
                 {"stroke", colour},
                 {"stroke-width", series.is_ringed ? "3" : "0"},
                 {"fill", series.is_ringed ? "none" : colour}});
  };
  const double key_top = plot_bottom + 75 + legend_row * number;
  std::string path = fmt::format("M{} {}h30", plot_left, key_top);
  char move = 'M';
  for (const auto& [across, up] : series.points) {
    if (std::isfinite(up)) {
      path += fmt::format("{}{:.1f} {:.1f}", move, x(across), y(up));
      dot(x(across), y(up));
    }
    move = std::isfinite(up) ? 'L' : 'M';
  }
  if (series.is_line) {
    add_element(svg, "path",
                {{"d", path},
                 {"fill", "none"},
                 {"stroke", colour},
                 {"stroke-width", "2"},
                 {"stroke-dasharray",
                  chart_dashes.at(number / chart_colours.size() % chart_dashes.size())}});
  }
  dot(plot_left + 15, key_top);
  add_text(svg, plot_left + 40, key_top + 4, series.name, "start");
}

std::string svg_of(const SvgChart& chart) {
  std::vector<double> across;
  std::vector<double> up;
  for (const SvgChart::Series& series : chart.series) {
    for (const auto& [x, y] : series.points) {
      across.push_back(x);
      up.push_back(y);
    }
  }
  const ChartScale x{chart.x, across, plot_left, plot_right};
  const ChartScale y{chart.y, up, plot_bottom, plot_top};
  const std::vector<std::string> notes = wrapped(chart.notes);
  const double notes_top = plot_bottom + 85 + legend_row * chart.series.size();
  const double height = notes_top + legend_row * notes.size();
  pugi::xml_document document;
  const pugi::xml_node svg =
      add_element(document, "svg",
                  {{"xmlns", "http://www.w3.org/2000/svg"},
                   {"width", pixels(chart_width)},
                   {"height", pixels(height)},
                   {"viewBox", fmt::format("0 0 {} {}", chart_width, height)},
                   {"font-family", "system-ui, sans-serif"}});
  add_element(svg, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
  add_text(svg, 20, 30, chart.title, "start", 19);
  for (std::size_t line = 0; line < notes.size(); ++line)
    add_text(svg, 20, notes_top + legend_row * line, notes[line], "start");
  add_text(svg, 20, plot_top - 14, chart.y.label, "start");
  add_text(svg, plot_right, plot_bottom + 44, chart.x.label, "end");
  for (const auto& [value, text] : y.ticks) {
    add_element(svg, "path",
                {{"d", fmt::format("M{} {:.1f}H{}", plot_left, y(value), plot_right)},
                 {"stroke", "#dddddd"}});
    add_text(svg, plot_left - 8, y(value) + 4, text, "end");
  }
  for (const auto& [value, text] : x.ticks)
    add_text(svg, x(value), plot_bottom + 20, text, "middle");
  for (std::size_t number = 0; number < chart.series.size(); ++number)
    add_series(svg, chart.series[number], number, x, y);
  std::ostringstream text;
  document.save(text);
  return text.str();
}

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
