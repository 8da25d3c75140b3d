#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

std::string jobs_headline(const Jobs& jobs);
/// Each job's time, and where it went.
std::string jobs_text(const Jobs& jobs, const RunResult& result);
Json::Object jobs_json(const Jobs& jobs, const RunResult& result);

}  // namespace collsim
