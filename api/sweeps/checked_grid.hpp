#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/sweeps/point_runner.hpp"
#include "configs/sweeps/grid.hpp"
#include "reports/sweeps/sweep_report.hpp"

namespace collsim {

Json yaml_as_json(const YamlNode& node);

struct CheckedPoint {
  std::optional<Document> document;  // none where a setting finds no place
  std::string key;                   // of all that decides its result
  std::optional<Diagnostic> problem;
  std::vector<Diagnostic> warnings;
  bool trains = false;
};

/// Some of a grid's points, read and priced, and none run.
struct CheckedGrid {
  std::vector<CheckedPoint> points;
  std::vector<std::size_t> by_cluster;  // all points, with those of one cluster together
  SweepReport report;                   // with each design's best case, or its refusal
};

/// A point that is random gets at least `least_trials`; without those, `usual_trials` unless it
/// sets its own. Throws only for what is wrong with all.
CheckedGrid check_grid(const Grid& grid, std::span<const std::int64_t> numbers,
                       const Document& document, std::optional<std::int64_t> least_trials,
                       PointRunner& runner);

}  // namespace collsim
