#pragma once

#include <string>

#include "reports/json.hpp"
#include "topologies/bill.hpp"
#include "topologies/survey.hpp"

namespace collsim {

std::string topology_verdict(const Survey& parts);
std::string topology_text(const Cluster& cluster, const Survey& parts, const Bill& bill);
Json::Object topology_json(const Cluster& cluster, const Survey& parts, const Bill& bill);

/// Lines of a summary; none for a regular cluster.
std::string irregularities_text(const Cluster& cluster);
Json irregularities_json(const Cluster& cluster);

std::string_view role_word(Role role);
std::string_view medium_word(Medium medium);

}  // namespace collsim
