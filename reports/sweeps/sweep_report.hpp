#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "reports/json.hpp"
#include "reports/run_report.hpp"
#include "sim/studies/plan/plan.hpp"

namespace collsim {

/// The value of a swept key at one point.
struct SweptValue {
  std::string text;
  Json json;
  std::optional<double> amount;  // by which it sorts
};

/// All that is known of a sweep, and of its plan. Points are in the order of the grid.
struct SweepReport {
  std::vector<std::string> keys;
  std::vector<std::vector<SweptValue>> values;  // by point, then by key
  std::vector<Design> designs;                  // by point
  std::optional<CapacityPlan> plan;
  std::vector<std::string> run_figures;  // that some point has, and that are no other column
  bool has_layouts = false;
  bool has_campaigns = false;
  bool is_bisected = false;
  std::string subject;  // what all its points simulate
};

/// What the user asks of the terminal's table. Each is one of `figure_names`.
struct TableLayout {
  std::vector<std::string> shown;
  std::string sorted_by;
};

/// Sets those three, once every point has run.
void gather_run_figures(SweepReport& report);

/// The columns that hold numbers.
std::vector<std::string> figure_names(const SweepReport& report);

std::string sweep_text(const SweepReport& report, const TableLayout& layout = {});
std::string sweep_csv(const SweepReport& report);
/// Its main chart.
std::string sweep_svg(const SweepReport& report);
Json::Object sweep_json(const SweepReport& report);

/// A point's `set`.
Json::Object settings_json(const SweepReport& report, std::size_t point);
/// Those of its members that hold one value: the columns of the CSV. Every point has the same keys.
Json::Object point_columns(const SweepReport& report, std::size_t point);
/// Enough of the end of a key to tell it from the others.
std::string column_title(const std::string& key, const std::vector<std::string>& keys);
/// What the sweep or the plan shows, in sentences, the main one first.
std::vector<std::string> sweep_verdicts(const SweepReport& report);

/// "nodes = 16, routing = ecmp"
std::string settings_text(const SweepReport& report, std::size_t point);

/// "The least cost, with finish_within 60 days"
std::string goal_text(const Goal& goal);
/// Why a point did not run, or the limits that it broke. Empty otherwise.
std::string objection_to(const SweepReport& report, std::size_t point);

/// One way in which a sweep's points differ: a key, with those that move together with it.
struct SweepAxis {
  std::string name;
  std::vector<std::string> values;
  std::vector<std::string> settings;  // the same with their keys: "algorithm = tree, sharp = false"
  std::vector<std::size_t> value_at;  // by point
  std::size_t key = 0;                // its first
};

/// A sweep of one point has one axis, with one value.
std::vector<SweepAxis> axes_of(const SweepReport& report);

/// The keys that every point has alike: "nodes = 512, global_batch = 8192".
std::string fixed_settings(const SweepReport& report);

/// The axis among whose values a user most likely chooses: the last with names, not amounts.
std::size_t choice_axis(const std::vector<SweepAxis>& axes);

}  // namespace collsim
