#include "api/sweeps/checked_grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "configs/document/yaml_node.hpp"
#include "configs/readers/campaign_reader.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/sweeps/plan_reader.hpp"
#include "reports/sweeps/result_store.hpp"
#include "sim/studies/common/parallel.hpp"

namespace collsim {
namespace {

template <class Number>
std::optional<Number> wholly_as(const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = error == std::errc{} && end == text.data() + text.size();
  return whole && std::isfinite(number) ? std::optional{number} : std::nullopt;
}

Json scalar_as_json(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  if (text.size() > 1 && text[0] == '0' && text[1] != '.') return text;  // a name such as "007"
  if (const auto number = wholly_as<std::int64_t>(text)) return *number;
  if (const auto number = wholly_as<std::uint64_t>(text)) return *number;
  if (const auto number = wholly_as<double>(text)) return *number;
  return text;
}

SweepReport blank_report(const Grid& grid, std::span<const std::int64_t> numbers) {
  SweepReport report{.designs = std::vector<Design>(numbers.size())};
  for (const auto& setting : grid.settings(0)) report.keys.push_back(setting.change.key);
  for (const std::int64_t point : numbers) {
    auto& values = report.values.emplace_back();
    for (const auto& [change, shown, is_named, is_bisected] : grid.settings(point)) {
      const bool is_scalar = shown->kind == YamlNode::Kind::scalar;
      values.push_back({is_scalar ? shown->text : to_yaml_line(shown),
                        is_named ? Json{shown->text} : yaml_as_json(*shown),
                        amount_in({change.key, shown, shown->where})});
    }
  }
  return report;
}

class PointChecker {
 public:
  PointChecker(const Document& base, std::optional<std::int64_t> least_trials, PointRunner& runner)
      : least_trials_{least_trials},
        runner_{runner},
        prices_as_written_{descendant(base.root(), "prices")},
        prices_{read_prices(base)} {}

  void check(CheckedPoint& point, Design& design) const {
    ParseContext context{runner_.limits};
    Document& document = *point.document;
    try {
      const auto cluster = runner_.cache.cluster_of(document, context);
      const bool swept = descendant(document.root(), "prices") != prices_as_written_ ||
                         descendant(document.root(), power_limit_key);
      design.bill =
          bill_of(*cluster, swept ? read_prices(document) : prices_, spares_in(document, *cluster));
      design.figures = has_fleet(document)
                           ? best_case_of(read_fleet(document, cluster, context))
                           : check(read_scenario(document, cluster, context), point);
    } catch (const BadInput& error) {
      point.problem = error.diagnostic;
    }
    point.warnings = std::move(context.warnings);
    point.key = digest_of(fmt::format(
        "{}# {}, exact {}, check {} {}", resolved_scenario(document),
        name_of(runner_.options.fidelity), runner_.options.exact, int(runner_.options.check.mode),
        runner_.checks_own_data && descendant(document.root(), "collective.data")));
  }

 private:
  /// Gives its best case, and gives a random point its trials.
  Figures check(const Scenario& scenario, CheckedPoint& point) const {
    Document& document = *point.document;
    point.trains = has_training(scenario);
    const std::int64_t trials =
        least_trials_.value_or(descendant(document.root(), "trials") ? 1 : usual_trials);
    if (scenario.trials < trials && is_random(scenario))
      document = document.with({"trials", scalar_tree(std::to_string(trials), {})});
    return best_case_of(scenario);
  }

  std::optional<std::int64_t> least_trials_;
  PointRunner& runner_;
  YamlTree prices_as_written_;
  Prices prices_;
};

}  // namespace

Json yaml_as_json(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::null) return {};
  if (node.kind == YamlNode::Kind::scalar) return scalar_as_json(node.text);
  Json::Array items;
  Json::Object members;
  for (const auto& item : node.items) items.push_back(yaml_as_json(*item));
  for (const auto& entry : node.entries)
    members.emplace_back(entry.key, yaml_as_json(*entry.value));
  return node.kind == YamlNode::Kind::list ? Json{std::move(items)} : Json{std::move(members)};
}

CheckedGrid check_grid(const Grid& grid, std::span<const std::int64_t> numbers,
                       const Document& document, std::optional<std::int64_t> least_trials,
                       PointRunner& runner) {
  const PointChecker checker{document, least_trials, runner};
  CheckedGrid checked{std::vector<CheckedPoint>(numbers.size()),
                      std::vector<std::size_t>(numbers.size()), blank_report(grid, numbers)};
  const auto for_each_point = [&](const auto& work) {
    for_each_in_parallel(std::ssize(numbers), runner.options.threads, [&] {
      return [&](std::int64_t turn) {
        runner.options.meter.advance(0);
        work(checked.points[checked.by_cluster[turn]], checked.by_cluster[turn]);
      };
    });
  };

  std::vector<std::string> clusters(numbers.size());
  std::iota(checked.by_cluster.begin(), checked.by_cluster.end(), 0);
  for_each_point([&](CheckedPoint& point, std::size_t number) {
    try {
      point.document = grid.document(numbers[number]);
      clusters[number] = digest_of(ClusterCache::label(*point.document));
    } catch (const BadInput& error) {
      point.problem = error.diagnostic;
      point.key = digest_of(json_document(settings_json(checked.report, number)));
    }
  });
  std::ranges::stable_sort(checked.by_cluster, {},
                           [&](std::size_t number) -> auto& { return clusters[number]; });
  for_each_point([&](CheckedPoint& point, std::size_t number) {
    Design& design = checked.report.designs[number];
    if (point.document) checker.check(point, design);
    if (point.problem) design.figures = refusal_of(*point.problem);
  });
  return checked;
}

}  // namespace collsim
