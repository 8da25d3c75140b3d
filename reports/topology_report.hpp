#pragma once

#include <string>

#include "reports/json.hpp"
#include "topologies/survey.hpp"

namespace collsim {

std::string topology_text(const Cluster& cluster, const Survey& parts);
Json::Object topology_json(const Cluster& cluster, const Survey& parts);

}  // namespace collsim
