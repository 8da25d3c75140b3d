#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

std::string jobs_headline(const Workload& jobs);
/// Each job's time, and where it went.
std::string jobs_text(const Workload& jobs, const RunResult& result);
Json::Object jobs_json(const Workload& jobs, const RunResult& result);

}  // namespace collsim
