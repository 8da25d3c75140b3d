#include "reports/pages/page.hpp"

#include <cctype>

#include "reports/summary.hpp"
#include "reports/sweeps/sweep_report.hpp"
#include "reports/topology_report.hpp"

namespace collsim {
namespace {

using Axes = std::vector<SweepAxis>;

/// Names each column once, since a sweep may have 100,000 points.
Json::Object points_data(const SweepReport& report, const Axes& axes) {
  Json::Array named_axes;
  for (const auto& [name, values, settings, value_at, keys, kind] : axes) {
    Json::Array amounts(values.size());
    for (std::size_t point = 0; point < value_at.size(); ++point) {
      if (report.keys.empty()) break;
      if (const auto amount = report.values[point][keys.front()].amount)
        amounts[value_at[point]] = *amount;
    }
    named_axes.emplace_back(
        Json::Object{{"name", name},
                     {"settings", Json::Array{settings.begin(), settings.end()}},
                     {"values", Json::Array(values.begin(), values.end())},
                     {"amounts", std::move(amounts)},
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
  return {{"axes", std::move(named_axes)},
          {"fixed", fixed_settings(report)},
          {"columns", std::move(columns)},
          {"rows", std::move(rows)}};
}

std::string subject_after(const SweepReport& report) {
  return report.subject.empty() ? "" : " · " + report.subject;
}

Page plan_page(const SweepReport& report, const CapacityPlan& plan, const Axes& axes) {
  Json::Object limits;
  for (const auto& [limit, bound] : plan.goal.bounds) limits.emplace_back(name_of(limit), bound);
  Json::Array run_costs;
  for (const Verdict& verdict : plan.verdicts)
    run_costs.push_back(verdict.run_cost ? Json{verdict.run_cost->count} : Json{});
  auto data = points_data(report, axes);
  data.insert(data.end(),
              {{"limits", std::move(limits)},
               {"run_costs", std::move(run_costs)},
               {"goal", goal_text(plan.goal)},
               {"aim", aim_names.at(std::size_t(plan.goal.minimize))},
               {"confidence", plan.lead.runner_up && !report.designs[*plan.best].figures.fleet
                                  ? Json{plan.lead.confidence}
                                  : Json{}},
               {"best", plan.best ? Json{*plan.best} : Json{}},
               {"bill", plan.best ? Json{bill_json(*report.designs[*plan.best].bill)} : Json{}}});
  return {.script = "studies/plan.js",
          .title = "A plan among " + counted(std::ssize(report.designs), "design") +
                   subject_after(report),
          .data = std::move(data)};
}

}  // namespace

Page sweep_page(const SweepReport& report) {
  const Axes axes = axes_of(report);
  if (report.plan) return plan_page(report, *report.plan, axes);
  auto data = points_data(report, axes);
  data.insert(data.end(), {{"choice", choice_axis(axes)}, {"tie_share", tie_share}});
  return {
      .script = "studies/sweep.js",
      .title = "A sweep of " + counted(std::ssize(report.designs), "point") + subject_after(report),
      .data = std::move(data)};
}

}  // namespace collsim
