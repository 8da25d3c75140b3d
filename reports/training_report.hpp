#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/runtime/program.hpp"

namespace collsim {

/// For a job that is a training step, run `iterations` times. All figures are of one step.
std::string training_text(const Job& job, const JobTimes& times, std::int64_t iterations);
Json::Object training_json(const Job& job, const JobTimes& times, std::int64_t iterations);

}  // namespace collsim
