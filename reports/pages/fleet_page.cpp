#include "reports/pages/page.hpp"

#include "reports/fleet_report.hpp"

namespace collsim {

Page fleet_page(const Fleet& fleet, const FleetResult& result) {
  Json::Array moments;
  for (const auto& [occupancy, queued_jobs] : result.timeline)
    moments.emplace_back(Json::Object{{"occupancy", occupancy}, {"queued", queued_jobs}});
  Json::Array losses;
  for (const auto& [key, meaning, share] : losses_of(result))
    losses.emplace_back(Json::Object{{"name", key}, {"meaning", meaning}, {"share", share}});
  Json::Object data = fleet_json(fleet, result);
  data.insert(data.end(), {{"moments", std::move(moments)}, {"losses", std::move(losses)}});
  return {.script = "fleet/fleet.js", .title = fleet_title(fleet), .data = std::move(data)};
}

}  // namespace collsim
