#include "reports/sweeps/sweep_report.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>

namespace collsim {
namespace {

template <class Label>
SweepAxis axis_by(std::string name, std::size_t points, const Label& label_of) {
  SweepAxis axis{.name = std::move(name)};
  std::map<std::string, std::size_t> known;
  for (std::size_t point = 0; point < points; ++point) {
    const auto [entry, is_new] = known.try_emplace(label_of(point), known.size());
    if (is_new) axis.values.push_back(entry->first);
    axis.value_at.push_back(entry->second);
  }
  return axis;
}

std::size_t combinations_of(const SweepAxis& first, const SweepAxis& second) {
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (std::size_t point = 0; point < first.value_at.size(); ++point) {
    seen.emplace(first.value_at[point], second.value_at[point]);
  }
  return seen.size();
}

SweepAxis joined(const SweepAxis& first, const SweepAxis& second) {
  const auto both = [&](auto member, std::size_t point) {
    return (first.*member)[first.value_at[point]] + ", " + (second.*member)[second.value_at[point]];
  };
  SweepAxis axis = axis_by(first.name + ", " + second.name, first.value_at.size(),
                           [&](std::size_t point) { return both(&SweepAxis::values, point); });
  axis.key = first.key;
  axis.settings.resize(axis.values.size());
  for (std::size_t point = 0; point < axis.value_at.size(); ++point)
    axis.settings[axis.value_at[point]] = both(&SweepAxis::settings, point);
  return axis;
}

}  // namespace

std::vector<SweepAxis> axes_of(const SweepReport& report) {
  const std::size_t points = report.designs.size();
  std::vector<SweepAxis> axes;
  for (std::size_t key = 0; key < report.keys.size(); ++key) {
    auto own = axis_by(column_title(report.keys[key], report.keys), points,
                       [&](std::size_t point) { return report.values[point][key].text; });
    if (own.values.size() == 1) continue;
    own.key = key;
    for (const std::string& value : own.values) own.settings.push_back(own.name + " = " + value);
    const auto partner = std::ranges::find_if(axes, [&](const SweepAxis& axis) {
      // Bisection leaves combinations out too.
      return report.is_bisected
                 ? combinations_of(axis, own) == std::max(axis.values.size(), own.values.size())
                 : combinations_of(axis, own) < axis.values.size() * own.values.size();
    });
    if (partner == axes.end()) {
      axes.push_back(std::move(own));
    } else {
      *partner = joined(*partner, own);
    }
  }
  if (axes.empty())
    axes.push_back({"point", {"1"}, {"the one point"}, std::vector<std::size_t>(points)});
  return axes;
}

std::size_t choice_axis(const std::vector<SweepAxis>& axes) {
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    const auto& value = axes[axis].values.front();
    if (!value.empty() && std::isalpha(static_cast<unsigned char>(value.front())) != 0) return axis;
  }
  return axes.size() - 1;
}

std::string fixed_settings(const SweepReport& report) {
  std::string text;
  for (std::size_t key = 0; key < report.keys.size(); ++key) {
    const std::string& first = report.values.front()[key].text;
    if (std::ranges::any_of(report.values, [&](const auto& own) { return own[key].text != first; }))
      continue;
    text +=
        (text.empty() ? "" : ", ") + column_title(report.keys[key], report.keys) + " = " + first;
  }
  return text;
}

}  // namespace collsim
