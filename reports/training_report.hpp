#pragma once

#include <string>

#include "reports/named_figures.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/runtime/scenario.hpp"
#include "sim/workloads/training/facts.hpp"

namespace collsim {

/// For a job that is a training step, run `iterations` times. All figures are of one step.
std::string training_text(const Job& job, const JobTimes& times, std::int64_t iterations);
Json::Object training_json(const Job& job, const JobTimes& times, std::int64_t iterations);

/// Its preset, or else its size.
std::string model_name(const TrainingFacts& facts);
/// "tensor 8, pipeline 4, data 16"
std::string parallelism_text(const Parallelism& parallelism);
/// The same, with the rest that `auto` chooses.
std::string layout_text(const TrainingLayout& layout);

std::vector<Figure> training_figures(const Job& job, const JobTimes& times,
                                     std::int64_t iterations);

}  // namespace collsim
