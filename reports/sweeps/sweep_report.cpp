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

SweepAxis::Kind kind_of(const std::string& key) {
  constexpr std::array circumstances{"collective.size",
                                     "collective.count",
                                     "collective.shape",
                                     "collective.op",
                                     "training.model",
                                     "training.sequence_",
                                     "training.expert_imbalance",
                                     "campaign.mtbf",
                                     "campaign.tokens",
                                     "campaign.steps",
                                     "fleet.jobs",
                                     "fleet.duration",
                                     "faults",
                                     "flows",
                                     "steps",
                                     "traffic",
                                     "prices",
                                     "seed",
                                     "trials",
                                     "iterations"};
  const auto starts = [&](const char* start) { return key.starts_with(start); };
  if (std::ranges::any_of(circumstances, starts) || key.find("jitter") != std::string::npos)
    return SweepAxis::Kind::circumstance;
  const bool scales =
      key == "cluster.nodes" || key == "cluster.gpus" || key == "training.global_batch";
  return scales ? SweepAxis::Kind::scale : SweepAxis::Kind::choice;
}

}  // namespace

SweepAxis joined(std::span<const SweepAxis> axes, std::size_t points) {
  const auto listed = [&](const auto& text_of) {
    std::string text;
    for (const SweepAxis& axis : axes) text += (&axis == axes.data() ? "" : ", ") + text_of(axis);
    return text;
  };
  SweepAxis all = axis_by(
      listed([](const SweepAxis& axis) { return axis.name; }), points, [&](std::size_t point) {
        return listed([&](const SweepAxis& axis) { return axis.values[axis.value_at[point]]; });
      });
  all.settings.resize(all.values.size());
  for (std::size_t point = 0; point < points; ++point) {
    all.settings[all.value_at[point]] =
        listed([&](const SweepAxis& axis) { return axis.settings[axis.value_at[point]]; });
  }
  all.kind = SweepAxis::Kind::circumstance;
  for (const SweepAxis& axis : axes) {
    all.keys.insert(all.keys.end(), axis.keys.begin(), axis.keys.end());
    all.kind = std::max(all.kind, axis.kind);
  }
  return all;
}

std::vector<SweepAxis> axes_of(const SweepReport& report) {
  const std::size_t points = report.designs.size();
  std::vector<SweepAxis> axes;
  for (std::size_t key = 0; key < report.keys.size(); ++key) {
    auto own = axis_by(column_title(report.keys[key], report.keys), points,
                       [&](std::size_t point) { return report.values[point][key].text; });
    if (own.values.size() == 1) continue;
    own.keys = {key};
    own.kind = kind_of(report.keys[key]);
    for (const std::string& value : own.values) own.settings.push_back(own.name + " = " + value);
    const auto partner = std::ranges::find_if(axes, [&](const SweepAxis& axis) {
      // A search leaves combinations out too.
      return report.is_searched
                 ? combinations_of(axis, own) == std::max(axis.values.size(), own.values.size())
                 : combinations_of(axis, own) < axis.values.size() * own.values.size();
    });
    if (partner == axes.end()) {
      axes.push_back(std::move(own));
    } else {
      *partner = joined(std::array{*partner, own}, points);
    }
  }
  if (axes.empty())
    axes.push_back({"point", {"1"}, {"the one point"}, std::vector<std::size_t>(points), {0}});
  return axes;
}

std::size_t choice_axis(const std::vector<SweepAxis>& axes) {
  const auto likelihood = [](const SweepAxis& axis) {
    const bool has_names = std::isalpha(static_cast<unsigned char>(axis.values.front()[0])) != 0;
    return std::tuple{axis.kind, has_names, &axis};
  };
  return std::ranges::max_element(axes, {}, likelihood) - axes.begin();
}

std::optional<std::size_t> swept_key(std::string_view name, const std::vector<std::string>& keys) {
  for (std::size_t key = 0; key < keys.size(); ++key) {
    if (name == keys[key] || name == column_title(keys[key], keys)) return key;
  }
  return std::nullopt;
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
