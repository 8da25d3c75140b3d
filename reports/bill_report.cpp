#include "reports/bill_report.hpp"

#include <fmt/core.h>

#include "reports/summary.hpp"

namespace collsim {

std::string bill_text(const Bill& bill) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& count, const std::string& cost,
                       const std::string& power) {
    text += summary_line(label, fmt::format("{:>10}{:>10}{:>11}", count, cost, power));
  };
  add("part", "count", "cost", "power");
  for (const auto& [ware, count, cost, power] : bill.lines) {
    if (count == 0) continue;
    add(ware_names.at(std::size_t(ware)), with_commas(count), to_text(cost), to_text(power));
  }
  add("total", "", to_text(bill.cost), to_text(bill.power));
  text += summary_line("the network's", fmt::format("{:>20}", to_text(bill.network_cost)));
  return bill.illustrative ? fmt::format("{}\n{}", text, illustrative_note) : text;
}

Json::Object bill_json(const Bill& bill) {
  Json::Array parts;
  for (const auto& [ware, count, cost, power] : bill.lines) {
    if (count == 0) continue;
    parts.emplace_back(Json::Object{{"part", ware_names.at(std::size_t(ware))},
                                    {"count", count},
                                    {"cost_usd", cost.count},
                                    {"power_w", power.count}});
  }
  return {{"leaf_switches", bill.leaves},
          {"spine_switches", bill.spines},
          {"core_switches", bill.cores},
          {"cost_usd", bill.cost.count},
          {"network_cost_usd", bill.network_cost.count},
          {"power_w", bill.power.count},
          {"illustrative", bill.illustrative},
          {"parts", std::move(parts)}};
}

}  // namespace collsim
