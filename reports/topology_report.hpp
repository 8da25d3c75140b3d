#pragma once

#include <string>
#include <string_view>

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

inline constexpr std::string_view illustrative_note =
    "Prices are illustrative; 'prices:' names a file of your own.\n";

/// A table of the parts that the bill has, and their total.
std::string bill_text(const Bill& bill);
Json::Object bill_json(const Bill& bill);

}  // namespace collsim
