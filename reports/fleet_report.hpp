#pragma once

#include "reports/json.hpp"
#include "sim/studies/fleet/fleet.hpp"

namespace collsim {

/// What the run shows, in sentences, the main one first.
std::vector<std::string> fleet_verdicts(const FleetResult& result);
std::string fleet_text(const Fleet& fleet, const FleetResult& result);
Json::Object fleet_json(const Fleet& fleet, const FleetResult& result);

/// A share of all GPU time that did no work which was kept.
struct FleetLoss {
  std::string_view key;
  std::string_view meaning;
  double share = 0;
};
std::vector<FleetLoss> losses_of(const FleetResult& result);

/// In the units that a queue is spoken of in: "20 min".
std::string wait_text(Seconds wait);

/// "1,200 jobs on 3,072 GPUs"
std::string fleet_title(const Fleet& fleet);

}  // namespace collsim
