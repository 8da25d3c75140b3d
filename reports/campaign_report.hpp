#pragma once

#include "reports/json.hpp"
#include "sim/studies/campaign/campaign.hpp"

namespace collsim {

/// In days, from one day on.
std::string long_time_text(Seconds time);

std::string campaign_text(const Campaign& campaign, const CampaignResult& result);
/// The same in one sentence.
std::string campaign_verdict(const Campaign& campaign, const CampaignResult& result);
Json campaign_json(const Campaign& campaign, const CampaignResult& result);
/// The members that depend on prices.
Json::Object campaign_costs_json(const Bill& bill, Seconds time, std::optional<double> tokens);

}  // namespace collsim
