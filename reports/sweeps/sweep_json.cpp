#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/named_figures.hpp"
#include "reports/summary.hpp"
#include "reports/sweeps/sweep_report.hpp"
#include "reports/topology_report.hpp"

namespace collsim {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json{} : Json{text}; }

/// Counts stay whole numbers.
Json number_json(double number) {
  const bool is_whole = std::abs(number) < 1e15 && number == std::trunc(number);
  return is_whole ? Json{static_cast<std::int64_t>(number)} : Json{number};
}

/// Adds `more` to `members`, as nulls unless they are `known`.
void add_columns(Json::Object& members, bool known, const Json::Object& more) {
  for (const auto& [key, value] : more) members.emplace_back(key, known ? value : Json{});
}

Json breaches_json(const Verdict& verdict) {
  Json::Array all;
  for (const auto& [limit, value, bound] : verdict.breaches) {
    all.emplace_back(Json::Object{{"limit", name_of(limit)}, {"value", value}, {"bound", bound}});
  }
  return all;
}

Json point_json(const SweepReport& report, std::size_t point) {
  Json::Object members{{"set", settings_json(report, point)}};
  for (const auto& [key, value] : point_columns(report, point)) put_nested(members, key, value);
  if (!report.plan) return members;
  const auto& bill = report.designs[point].bill;
  members.emplace_back("broken", breaches_json(report.plan->verdicts[point]));
  members.emplace_back("bill", bill ? Json{bill_json(*bill)} : Json{});
  return members;
}

Json::Object lead_json(const SweepReport& report, const Lead& lead) {
  Json::Array prices;
  for (const auto& [price, now, change] : lead.break_even) {
    prices.emplace_back(Json::Object{{"price", "prices." + price},
                                     {"from_usd", now.count},
                                     {"to_usd", now.count * (1 + change)},
                                     {"change", change}});
  }
  const auto rival = lead.runner_up;
  return {{"runner_up", rival ? Json{settings_json(report, *rival)} : Json{}},
          {"ahead", rival ? Json{lead.ahead} : Json{}},
          {"time_to_spare", lead.to_spare ? Json{*lead.to_spare} : Json{}},
          {"model_error", lead.error},
          {"within_error", lead.within_error()},
          {"confidence",
           rival && !report.designs[*rival].figures.fleet ? Json{lead.confidence} : Json{}},
          {"break_even", std::move(prices)}};
}

struct CsvCell {
  std::string operator()(const std::string& text) const { return csv_text(text); }

  template <class Value>
  std::string operator()(const Value& value) const {
    if constexpr (std::is_arithmetic_v<Value>) return fmt::format("{}", value);
    return {};
  }
};

std::string csv_cell(const SweptValue& value) {
  const auto cell = std::visit(CsvCell{}, value.json.content());
  return cell.empty() ? CsvCell{}(value.text) : cell;
}

}  // namespace

Json::Object settings_json(const SweepReport& report, std::size_t point) {
  Json::Object settings;
  for (std::size_t key = 0; key < report.keys.size(); ++key) {
    settings.emplace_back(report.keys[key], report.values[point][key].json);
  }
  return settings;
}

Json::Object point_columns(const SweepReport& report, std::size_t point) {
  const auto& [figures, priced] = report.designs[point];
  Json::Object members{{"status", status_names.at(std::size_t(figures.status))}};
  add_columns(members, figures.done(),
              {{"time_s", figures.time().count()},
               {"mean_s", figures.times.mean.count()},
               {"p99_s", figures.times.p99.count()},
               {"max_s", figures.times.max.count()},
               {"trial_count", figures.times.count},
               {"library", figures.library},
               {"algorithm", text_or_null(figures.algorithm)},
               {"protocol", text_or_null(figures.protocol)}});
  add_columns(members, figures.algbw > Bandwidth{},
              {{"algbw_bytes_per_s", figures.algbw.bytes_per_second},
               {"busbw_bytes_per_s", figures.busbw.bytes_per_second}});
  const auto training = figures.training.value_or(TrainingFigures{});
  add_columns(members, figures.training.has_value(),
              {{"tokens_per_s", training.tokens_per_s},
               {"model_flops_per_gpu_per_s", training.model_flops_per_gpu_per_s},
               {"memory_per_gpu_bytes", training.memory.count},
               {"fits_in_memory", training.fits()}});
  const auto bill = priced.value_or(Bill{});
  add_columns(members, priced.has_value(),
              {{"gpus", bill.count(Ware::gpu)},
               {"cost_usd", bill.cost.count},
               {"network_cost_usd", bill.network_cost.count},
               {"power_w", bill.power.count},
               {"illustrative_prices", bill.illustrative}});
  if (const auto& plan = report.plan) {
    const Verdict& verdict = plan->verdicts[point];
    members.insert(members.end(),
                   {{"time_to_train_s", verdict.finish ? Json{verdict.finish->count()} : Json{}},
                    {"meets", verdict.meets},
                    {"on_front", std::ranges::count(plan->pareto, point) > 0}});
  }
  members.emplace_back("reason", text_or_null(objection_to(report, point)));
  add_columns(members, figures.done(), {{"min_s", figures.times.min.count()}});
  members.emplace_back("warnings", text_or_null(fmt::to_string(fmt::join(figures.warnings, "; "))));
  if (report.has_layouts) members.emplace_back("layout", text_or_null(training.layout));
  // Prices are no part of a stored result.
  if (const auto campaign = figures.campaign.value_or(CampaignFigures{}); report.has_campaigns) {
    for (auto& [key, value] :
         campaign_costs_json(bill, campaign.time,
                             campaign.tokens > 0 ? std::optional{campaign.tokens} : std::nullopt))
      members.emplace_back("campaign." + key, figures.campaign ? std::move(value) : Json{});
  } else if (report.plan && report.plan->goal.tokens) {
    const auto cost = report.plan->verdicts[point].run_cost;
    members.emplace_back("run_cost_usd", cost ? Json{cost->count} : Json{});
  }
  for (const std::string& key : report.run_figures) {
    const auto found = std::ranges::find(figures.of_run, key, &NamedFigures::value_type::first);
    members.emplace_back(key, found == figures.of_run.end() ? Json{} : number_json(found->second));
  }
  members.emplace_back("fidelity", text_or_null(figures.fidelity));
  return members;
}

void gather_run_figures(SweepReport& report) {
  for (const auto& [figures, bill] : report.designs) {
    report.has_layouts |= figures.training && !figures.training->layout.empty();
    report.has_campaigns |= figures.campaign.has_value();
  }
  std::set<std::string> taken{report.keys.begin(), report.keys.end()};
  for (const auto& [key, value] : point_columns(report, 0)) taken.insert(key);
  for (const Design& design : report.designs) {
    for (const auto& [key, value] : design.figures.of_run) {
      if (taken.insert(key).second) report.run_figures.push_back(key);
    }
  }
}

std::vector<std::string> figure_names(const SweepReport& report) {
  std::set<std::string> names;
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    for (const auto& [key, value] : figures_in(point_columns(report, point))) names.insert(key);
  }
  return {names.begin(), names.end()};
}

Json::Object sweep_json(const SweepReport& report) {
  Json::Object members;
  if (const auto& plan = report.plan) {
    Json::Array front;
    for (const auto point : plan->pareto) front.push_back(point_json(report, point));
    members = {{"minimize", aim_names.at(std::size_t(plan->goal.minimize))},
               {"best", plan->best ? point_json(report, *plan->best) : Json{}},
               {"pareto", std::move(front)}};
    Json::Array ties;
    for (const auto point : plan->ties) ties.emplace_back(settings_json(report, point));
    members.emplace_back("ties", std::move(ties));
    members.emplace_back("lead", lead_json(report, plan->lead));
  }
  Json::Array points;
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    points.push_back(point_json(report, point));
  }
  members.emplace_back("points", std::move(points));
  return members;
}

std::string sweep_csv(const SweepReport& report) {
  std::vector<std::string> cells;
  cells.reserve(report.keys.size());
  for (const auto& key : report.keys) cells.push_back(CsvCell{}(key));
  for (const auto& [key, value] : point_columns(report, 0)) cells.push_back(key);
  auto text = fmt::format("{}\n", fmt::join(cells, ","));
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    cells.clear();
    for (const auto& value : report.values[point]) cells.push_back(csv_cell(value));
    for (const auto& [key, value] : point_columns(report, point)) {
      cells.push_back(std::visit(CsvCell{}, value.content()));
    }
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace collsim
