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
  bool tries_failures = false;  // and lists the worst first
  bool is_searched = false;     // so that points which cannot win are left out
  std::string subject;          // what all its points simulate
};

/// What the user asks of the terminal's table, and of the chart. Figures are of `figure_names`.
struct TableLayout {
  std::vector<std::string> shown;
  std::string sorted_by;
  std::string charted;
  std::optional<std::size_t> along;  // one of the swept keys
};

/// Sets those three, once every point has run.
void gather_run_figures(SweepReport& report);

/// The columns that hold numbers.
std::vector<std::string> figure_names(const SweepReport& report);

std::string sweep_text(const SweepReport& report, const TableLayout& layout = {});
/// The table alone.
std::string points_text(const SweepReport& report, const TableLayout& layout = {});
std::string sweep_csv(const SweepReport& report);
/// Its main chart.
std::string sweep_svg(const SweepReport& report, const TableLayout& layout = {});
Json::Object sweep_json(const SweepReport& report);

/// A point's `set`.
Json::Object settings_json(const SweepReport& report, std::size_t point);
/// Those of its members that hold one value: the columns of the CSV. Every point has the same keys.
Json::Object point_columns(const SweepReport& report, std::size_t point);
std::optional<double> figure_at(const SweepReport& report, std::size_t point,
                                std::string_view name);
/// The position of a key, given whole or by its `column_title`.
std::optional<std::size_t> swept_key(std::string_view name, const std::vector<std::string>& keys);
/// Enough of the end of a key to tell it from the others.
std::string column_title(const std::string& key, const std::vector<std::string>& keys);
/// What the sweep or the plan shows, in sentences, the main one first.
std::vector<std::string> sweep_verdicts(const SweepReport& report);

/// "nodes = 16, routing = ecmp"
std::string settings_text(const SweepReport& report, std::size_t point);

/// "The least cost, with finish_within 60 days"
std::string goal_text(const Goal& goal);
/// In the unit that suits `bound`.
std::string limit_value_text(Limit limit, double value, double bound);
/// Why a point did not run, or the limits that it broke. Empty otherwise.
std::string objection_to(const SweepReport& report, std::size_t point);

/// One way in which a sweep's points differ: a key, with those that move together with it.
struct SweepAxis {
  enum class Kind : std::uint8_t {
    circumstance,  // what is asked of the cluster, such as a message's size. It never wins
    scale,         // of the cluster or the batch: a choice only where there is no other
    choice,
  };

  std::string name;
  std::vector<std::string> values;
  std::vector<std::string> settings;  // the same with their keys: "algorithm = tree, sharp = false"
  std::vector<std::size_t> value_at;  // by point
  std::vector<std::size_t> keys;
  Kind kind = Kind::choice;
};

/// A sweep of one point has one axis, with one value.
std::vector<SweepAxis> axes_of(const SweepReport& report);

/// The keys that every point has alike: "nodes = 512, global_batch = 8192".
std::string fixed_settings(const SweepReport& report);

/// One axis with every combination of theirs.
SweepAxis joined(std::span<const SweepAxis> axes, std::size_t points);

/// The axis among whose values a user most likely chooses: by kind, then the last with names.
std::size_t choice_axis(const std::vector<SweepAxis>& axes);

}  // namespace collsim
