#include "reports/run_report.hpp"

#include <fmt/format.h>

#include <numeric>

#include "reports/summary.hpp"

namespace collsim {
namespace {

constexpr std::array campaign_losses{
    std::tuple{Use::checkpoints, "checkpoints_s", "writing checkpoints"},
    std::tuple{Use::rework, "rework_s", "doing work again"},
    std::tuple{Use::restarts, "restarts_s", "restarting"},
    std::tuple{Use::repairs, "repairs_s", "waiting for repairs"},
    std::tuple{Use::damage, "damage_s", "slowed by damage and faults"}};

double all_interruptions(const CampaignResult& result) {
  return std::reduce(result.interruptions.begin(), result.interruptions.end());
}

std::optional<std::string_view> assumption_of(const CampaignResult& result) {
  if (result.has_fabric_failures)
    return "of the links and switches that are down at once, the worst place sets the pace";
  return std::nullopt;
}

}  // namespace

std::string long_time_text(Seconds time) {
  const double days = time / std::chrono::days{1};
  return days >= 1.5 ? fmt::format("{:.4g} days", days) : to_text(time);
}

std::string campaign_verdict(const Campaign& campaign, const CampaignResult& result) {
  return fmt::format(
      "The campaign takes {}, or {} at the 90th percentile, with a goodput of {:.1f}%, and costs "
      "{}.",
      long_time_text(result.time), long_time_text(result.percentiles.at(90)),
      100 * result.goodput(), to_text(campaign.bill.cost_of(result.time)));
}

std::string campaign_text(const Campaign& campaign, const CampaignResult& result) {
  std::string text =
      '\n' +
      summary_line("campaign",
                   fmt::format("{} on average; p50 {}, p90 {}", long_time_text(result.time),
                               long_time_text(result.percentiles.at(50)),
                               long_time_text(result.percentiles.at(90)))) +
      summary_line("goodput", fmt::format("{:.1f}%: the work alone takes {}",
                                          100 * result.goodput(), long_time_text(result.work())));
  if (const double count = all_interruptions(result); count > 0)
    text += summary_line("interruptions", fmt::format("{:.4g}, one every {}", count,
                                                      long_time_text(result.time / count)));
  if (result.checkpoint_interval)
    text += summary_line("checkpoints", fmt::format("after every {} of work",
                                                    long_time_text(*result.checkpoint_interval)));
  std::string_view label = "lost";
  for (const auto& [use, key, cause] : campaign_losses) {
    const Seconds time = result.ledger[use];
    if (time > Seconds{})
      text +=
          summary_line(std::exchange(label, ""), fmt::format("{} {}", long_time_text(time), cause));
  }
  if (const auto assumed = assumption_of(result)) text += summary_line("assumed", *assumed);
  const Dollars cost = campaign.bill.cost_of(result.time);
  std::string money = to_text(cost);
  if (campaign.tokens)
    money += fmt::format(", or {} a billion tokens",
                         to_text(Dollars{cost.count / *campaign.tokens * 1e9}));
  return text +
         summary_line("cost", fmt::format("{}; {} kWh", money,
                                          with_commas(std::llround(std::min(
                                              campaign.bill.kilowatt_hours(result.time), 1e18)))));
}

Json::Object campaign_costs_json(const Bill& bill, Seconds time, std::optional<double> tokens) {
  const double cost = bill.cost_of(time).count;
  return {{"cost_usd", cost},
          {"cost_per_billion_tokens_usd", tokens ? Json{cost / *tokens * 1e9} : Json{}},
          {"energy_kwh", bill.kilowatt_hours(time)}};
}

Json campaign_json(const Campaign& campaign, const CampaignResult& result) {
  Json::Object by_part;
  for (std::size_t part = 0; part < part_names.size(); ++part)
    by_part.emplace_back(part_names.at(part), result.interruptions.at(part));
  Json::Object lost;
  for (const auto& [use, key, cause] : campaign_losses)
    lost.emplace_back(key, result.ledger[use].count());
  Json::Object members{
      {"time_s", result.time.count()},
      {"p50_s", result.percentiles.at(50).count()},
      {"p90_s", result.percentiles.at(90).count()},
      {"work_s", result.work().count()},
      {"goodput", result.goodput()},
      {"interruptions", all_interruptions(result)},
      {"interruptions_by_part", std::move(by_part)},
      {"checkpoint_interval_s",
       result.checkpoint_interval ? Json{result.checkpoint_interval->count()} : Json{}},
      {"lost", std::move(lost)},
      {"assumed", assumption_of(result) ? Json{*assumption_of(result)} : Json{}}};
  std::ranges::move(campaign_costs_json(campaign.bill, result.time, campaign.tokens),
                    std::back_inserter(members));
  return members;
}

}  // namespace collsim
