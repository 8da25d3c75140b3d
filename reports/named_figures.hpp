#pragma once

#include "reports/json.hpp"
#include "sim/studies/sweep/figures.hpp"

namespace collsim {

/// A number of a run. Its key reaches JSON, and so a sweep's CSV and Python, and ends in its unit.
struct Figure {
  enum class Shown : std::uint8_t { everywhere, on_page, in_text };

  std::string_view key;
  Json value;
  std::string_view label;  // without one, the text and the page leave it out or word it themselves
  Shown shown = Shown::everywhere;
};

Json::Object figures_json(std::span<const Figure> figures);
std::string figure_lines(std::span<const Figure> figures);
/// The `key` and `label` of each that the page shows.
Json::Array figure_tiles(std::span<const Figure> figures);

/// Each number of a result, under a key such as "busiest_link.utilization". So a figure that is
/// added to the JSON can at once be swept. Of the lists, only that of several `jobs` is looked
/// into.
NamedFigures figures_in(const Json::Object& members);

/// Puts a value under a key with dots, in objects within each other.
void put_nested(Json::Object& members, std::string_view key, const Json& value);

/// With the unit that the key ends in, or that of the nearest parent that has one.
std::string figure_text(std::string_view key, double value);

}  // namespace collsim
