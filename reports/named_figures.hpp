#pragma once

#include "reports/json.hpp"
#include "sim/studies/sweep/figures.hpp"

namespace collsim {

/// Each number of a result, under a key such as "busiest_link.utilization". So a figure that is
/// added to the JSON can at once be swept. Of the lists, only that of several `jobs` is looked
/// into.
NamedFigures figures_in(const Json::Object& members);

/// Puts a value under a key with dots, in objects within each other.
void put_nested(Json::Object& members, std::string_view key, const Json& value);

/// With the unit that the key ends in, or that of the nearest parent that has one.
std::string figure_text(std::string_view key, double value);

}  // namespace collsim
