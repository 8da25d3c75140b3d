#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "reports/fleet_report.hpp"
#include "reports/named_figures.hpp"
#include "reports/summary.hpp"
#include "reports/sweeps/sweep_report.hpp"
#include "reports/topology_report.hpp"

namespace collsim {
namespace {

/// Each cell with its column's title.
using SweepRow = std::vector<std::pair<std::string, std::string>>;

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  return text;
}

SweepRow sweep_row(const SweepReport& report, std::size_t point, const TableLayout& layout) {
  SweepRow row;
  const auto add = [&](std::string title, bool known, std::string text) {
    row.emplace_back(on_one_line(std::move(title)), known ? on_one_line(std::move(text)) : "");
  };
  for (std::size_t key = 0; key < report.keys.size(); ++key) {
    add(column_title(report.keys[key], report.keys), true, report.values[point][key].text);
  }
  const auto& [figures, priced] = report.designs[point];
  const auto training = figures.training.value_or(TrainingFigures{});
  const bool trains = figures.training.has_value();
  const auto campaign = figures.campaign.value_or(CampaignFigures{{}, std::vector<double>(101)});
  const Seconds finish =
      report.plan ? report.plan->verdicts[point].finish.value_or(Seconds{}) : campaign.time;
  const auto bill = priced.value_or(Bill{});
  add("time", figures.done(), figures.fleet ? wait_text(figures.time()) : to_text(figures.time()));
  add("p99", figures.times.count > 1, to_text(figures.times.p99));
  add("spread", figures.times.count > 1,
      fmt::format("{} to {} in {}", to_text(figures.times.min), to_text(figures.times.max),
                  counted(figures.times.count, "trial")));
  const auto fleet = figures.fleet.value_or(ServiceFigures{});
  add("mean wait", figures.fleet.has_value(), wait_text(fleet.mean_wait));
  add("p90 wait", figures.fleet.has_value(), wait_text(fleet.p90_wait));
  add("goodput", figures.fleet.has_value(), fmt::format("{:.1f}%", 100 * fleet.goodput));
  add("busbw", figures.busbw > Bandwidth{}, to_text(figures.busbw));
  add("ran", true, figures.algorithm + (figures.protocol.empty() ? "" : " ") + figures.protocol);
  add("tokens/s", trains, with_commas(std::llround(training.tokens_per_s)));
  add("TFLOP/s a GPU", trains, fmt::format("{:.0f}", training.model_flops_per_gpu_per_s / 1e12));
  add("to train", finish > Seconds{}, long_time_text(finish));
  add("p90", figures.campaign.has_value(), long_time_text(Seconds{campaign.percentiles_s.at(90)}));
  add("goodput", figures.campaign.has_value(),
      figures.campaign
          ? fmt::format("{:.1f}%", 100 * figure_at(report, point, "campaign.goodput").value_or(0))
          : "");
  add("run cost",
      figures.campaign || (finish > Seconds{} && report.plan->goal.minimize == Aim::run_cost),
      to_text(bill.cost_of(finish)));
  add("cost", priced.has_value(), to_text(bill.cost));
  add("network", priced.has_value(), to_text(bill.network_cost));
  add("power", priced && report.plan, to_text(bill.power));
  for (const std::string& name : layout.shown) {
    const auto value = figure_at(report, point, name);
    add(name, value.has_value(), figure_text(name, value.value_or(0)));
  }
  add("layout", trains, training.layout);
  add("", true, objection_to(report, point));
  return row;
}

/// Columns without a value are left out.
std::string sweep_table(const SweepReport& report, const std::vector<std::size_t>& points,
                        const TableLayout& layout = {}) {
  std::vector<SweepRow> rows;
  rows.reserve(points.size());
  for (const auto point : points) rows.push_back(sweep_row(report, point, layout));
  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row[column].second.size());
    if (width == 0) continue;
    const auto& title = rows[0][column].first;
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] += fmt::format("  {:<{}}", line == 0 ? title : rows[line - 1][column].second,
                                 std::max(width, title.size()));
    }
  }
  for (auto& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string choice_text(const SweepReport& report, const CapacityPlan& plan) {
  if (!plan.best) return "";
  const auto meeting = std::ranges::count(plan.verdicts, true, &Verdict::meets);
  auto text = fmt::format("Least {}, of {} within the limits:\n{}\n",
                          aim_names.at(std::size_t(plan.goal.minimize)), counted(meeting, "design"),
                          sweep_table(report, {*plan.best}));
  if (!plan.ties.empty()) {
    text += fmt::format(
        "These tie with it, within the timing model's error or their trials' spread:\n{}\n",
        sweep_table(report, plan.ties));
  }
  return text + bill_text(*report.designs[*plan.best].bill);
}

}  // namespace

std::string limit_value_text(Limit limit, double value, double bound) {
  switch (limit) {
    case Limit::tokens_per_s:
      return value >= 1000 && value < 1e15 ? with_commas(std::llround(value))
                                           : fmt::format("{:.4g}", value);
    case Limit::cost:
    case Limit::run_cost:
    case Limit::network_cost: return to_text(Dollars{value});
    case Limit::wait:
    case Limit::p90_wait: return wait_text(Seconds{value});
    case Limit::goodput: return fmt::format("{:.1f}%", 100 * value);
    case Limit::power: return to_text(Watts{value});
    case Limit::memory: return to_text_like(Bytes{std::llround(value)}, Bytes{std::llround(bound)});
    default: return long_time_text(Seconds{value});
  }
}

std::optional<double> figure_at(const SweepReport& report, std::size_t point,
                                std::string_view name) {
  for (const auto& [key, value] : figures_in(point_columns(report, point))) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::string column_title(const std::string& key, const std::vector<std::string>& keys) {
  const auto last = [](const std::string& path) { return path.substr(path.rfind('.') + 1); };
  const bool is_index = last(key).find_first_not_of("0123456789") == std::string::npos;
  return !is_index && std::ranges::count(keys, last(key), last) == 1 ? last(key) : key;
}

std::string settings_text(const SweepReport& report, std::size_t point) {
  std::vector<std::string> settings;
  settings.reserve(report.keys.size());
  for (std::size_t key = 0; key < report.keys.size(); ++key)
    settings.push_back(column_title(report.keys[key], report.keys) + " = " +
                       report.values[point][key].text);
  return fmt::to_string(fmt::join(settings, ", "));
}

std::string goal_text(const Goal& goal) {
  std::string text = fmt::format("The least {}", aim_names.at(std::size_t(goal.minimize)));
  if (goal.tokens) text += fmt::format(" for {:g} billion tokens", *goal.tokens / 1e9);
  for (const auto& [limit, bound] : goal.bounds) {
    text += fmt::format(", {} {}", name_of(limit), limit_value_text(limit, bound, bound));
    if (limit == Limit::finish && goal.confidence)
      text += fmt::format(" at {:g}% confidence", 100 * *goal.confidence);
  }
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string objection_to(const SweepReport& report, std::size_t point) {
  const Figures& figures = report.designs[point].figures;
  if (!figures.done()) return figures.reason;
  if (!report.plan) {
    return figures.training && !figures.training->fits() ? "does not fit in memory" : "";
  }
  std::vector<std::string> broken;
  for (const auto& [limit, value, bound] : report.plan->verdicts[point].breaches) {
    broken.push_back(fmt::format("breaks {} {} with {}", name_of(limit),
                                 limit_value_text(limit, bound, bound),
                                 limit_value_text(limit, value, bound)));
  }
  return fmt::format("{}", fmt::join(broken, "; "));
}

std::string points_text(const SweepReport& report, const TableLayout& layout) {
  std::vector<std::size_t> all(report.designs.size());
  std::iota(all.begin(), all.end(), 0);
  if (!layout.sorted_by.empty()) {
    std::vector<double> values;
    values.reserve(all.size());
    for (const std::size_t point : all)
      values.push_back(figure_at(report, point, layout.sorted_by).value_or(HUGE_VAL));
    std::ranges::stable_sort(all, {}, [&](std::size_t point) { return values[point]; });
  }
  return sweep_table(report, all, layout);
}

std::string sweep_text(const SweepReport& report, const TableLayout& layout) {
  auto text = points_text(report, layout);
  if (const auto& plan = report.plan) {
    text = (report.is_searched ? "The designs that were run; no other can win:\n"
                               : "Every design:\n") +
           text + '\n';
    if (!plan->pareto.empty()) {
      text += "The Pareto front of cost and time:\n" + sweep_table(report, plan->pareto) + '\n';
    }
    text += choice_text(report, *plan);
  }
  text += fmt::format("\n{}\n", fmt::join(sweep_verdicts(report), "\n"));
  const auto is_guessed = [](const Design& one) { return one.bill && one.bill->illustrative; };
  if (std::ranges::any_of(report.designs, is_guessed) &&
      text.find(illustrative_note) == std::string::npos) {
    text += fmt::format("\n{}", illustrative_note);
  }
  return text;
}

}  // namespace collsim
