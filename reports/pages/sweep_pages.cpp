#include "reports/pages/sweep_pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "reports/bill_report.hpp"
#include "reports/summary.hpp"
#include "reports/sweeps/sweep_axes.hpp"

namespace collsim {
namespace {

using Axes = std::vector<SweepAxis>;

/// The axis among whose values a user most likely chooses: the last with names, not amounts.
std::size_t choice_axis(const Axes& axes) {
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    const auto& value = axes[axis].values.front();
    if (!value.empty() && std::isalpha(static_cast<unsigned char>(value.front())) != 0) return axis;
  }
  return axes.size() - 1;
}

/// Names each column once, since a sweep may have 100,000 points.
Json::Object points_data(const SweepReport& report, const Axes& axes) {
  Json::Array named_axes;
  for (const auto& [name, values, value_at] : axes) {
    named_axes.emplace_back(
        Json::Object{{"name", name},
                     {"values", Json::Array(values.begin(), values.end())},
                     {"value_at", Json::Array(value_at.begin(), value_at.end())}});
  }
  Json::Array columns;
  Json::Array rows;
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    Json::Array row;
    for (auto& [key, value] : point_columns(report, point)) {
      if (point == 0) columns.emplace_back(key);
      row.push_back(std::move(value));
    }
    rows.emplace_back(std::move(row));
  }
  return {
      {"axes", std::move(named_axes)}, {"columns", std::move(columns)}, {"rows", std::move(rows)}};
}

std::string sweep_finding(const SweepReport& report, const Axes& axes) {
  const std::size_t choice = choice_axis(axes);
  std::map<std::vector<std::size_t>, std::vector<std::size_t>> contests;  // by the other axes
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    if (!report.designs[point].figures.done()) continue;
    std::vector<std::size_t> others;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axis != choice) others.push_back(axes[axis].value_at[point]);
    }
    contests[others].push_back(point);
  }
  if (contests.empty()) return "No point gave a result.";

  const auto pace = [&](std::size_t point) { return report.designs[point].figures.pace(); };
  const auto beats = [&](std::size_t one, std::size_t other) {
    return report.designs[one].figures.beats(report.designs[other].figures);
  };
  const SweepAxis& axis = axes[choice];
  if (contests.size() == 1) {
    const auto& competitors = contests.begin()->second;
    const auto [best, worst] = std::ranges::minmax(competitors, {}, pace);
    std::vector<std::string_view> leaders;
    for (const auto point : competitors) {
      if (!beats(best, point)) leaders.emplace_back(axis.values[axis.value_at[point]]);
    }
    if (leaders.size() == competitors.size()) {
      const auto time = to_text(report.designs[best].figures.time());
      if (competitors.size() == 1)
        return fmt::format("The one point with a result takes {}.", time);
      return fmt::format("The {} with a result tie, at {}.",
                         counted(std::ssize(competitors), "point"), time);
    }
    return fmt::format("The fastest {} is {}, at {}; the slowest, {}, takes {}.", axis.name,
                       fmt::join(leaders, " or "), to_text(report.designs[best].figures.time()),
                       axis.values[axis.value_at[worst]],
                       to_text(report.designs[worst].figures.time()));
  }
  std::vector<std::int64_t> wins(axis.values.size());
  for (const auto& [others, competitors] : contests) {
    const std::size_t best = std::ranges::min(competitors, {}, pace);
    for (const auto point : competitors) {
      if (!beats(best, point)) ++wins[axis.value_at[point]];
    }
  }
  const auto most = std::ranges::max_element(wins);
  return fmt::format("The fastest {} is {}, alone or in a tie, in {} of {}.", axis.name,
                     axis.values[most - wins.begin()], with_commas(*most),
                     counted(std::ssize(contests), "case"));
}

std::string plan_finding(const SweepReport& report, const CapacityPlan& plan) {
  if (!plan.best) {
    return fmt::format("None of {} meets the plan.", counted(std::ssize(report.designs), "design"));
  }
  static constexpr std::array superlatives{"cheapest", "fastest", "least power-hungry"};
  std::vector<std::string> settings;
  settings.reserve(report.keys.size());
  for (std::size_t key = 0; key < report.keys.size(); ++key) {
    settings.push_back(column_title(report.keys[key], report.keys) + " = " +
                       report.values[*plan.best][key].text);
  }
  const Design& best = report.designs[*plan.best];
  const auto finish = plan.verdicts[*plan.best].finish;
  return fmt::format("The {} design within the limits costs {} and takes {}{}{}.",
                     superlatives.at(std::size_t(plan.goal.minimize)), to_text(best.bill->cost),
                     long_time_text(finish.value_or(best.figures.time())),
                     settings.empty() ? "" : ": ", fmt::join(settings, ", "));
}

Page plan_page(const SweepReport& report, const CapacityPlan& plan, const Axes& axes) {
  Json::Object limits;
  for (const auto& [limit, bound] : plan.goal.bounds) limits.emplace_back(name_of(limit), bound);
  auto data = points_data(report, axes);
  data.insert(data.end(),
              {{"limits", std::move(limits)},
               {"best", plan.best ? Json{*plan.best} : Json{}},
               {"bill", plan.best ? Json{bill_json(*report.designs[*plan.best].bill)} : Json{}}});
  return {.script = "studies/plan.js",
          .title = "A plan among " + counted(std::ssize(report.designs), "design"),
          .finding = plan_finding(report, plan),
          .data = std::move(data)};
}

}  // namespace

Page sweep_page(const SweepReport& report) {
  const Axes axes = axes_of(report);
  if (report.plan) return plan_page(report, *report.plan, axes);
  auto data = points_data(report, axes);
  data.insert(data.end(), {{"choice", choice_axis(axes)}, {"tie_share", tie_share}});
  return {.script = "studies/sweep.js",
          .title = "A sweep of " + counted(std::ssize(report.designs), "point"),
          .finding = sweep_finding(report, axes),
          .data = std::move(data)};
}

}  // namespace collsim
