#pragma once

#include "reports/json.hpp"
#include "sim/studies/bench/hosts.hpp"

namespace collsim {

std::string hosts_verdict(std::span<const JudgedHost> hosts);
std::string hosts_text(std::span<const JudgedHost> hosts);
Json hosts_json(std::span<const JudgedHost> hosts);

}  // namespace collsim
