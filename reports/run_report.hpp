#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/named_figures.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// What ran, in a line.
std::string run_headline(const Workload& workload, const RunResult& result);
/// What the run shows, in sentences, the main one first.
std::vector<std::string> run_verdicts(const Scenario& scenario, const RunResult& result);
std::string run_text(const Scenario& scenario, const RunResult& result,
                     std::span<const std::string> verdicts);
Json::Object run_json(const Scenario& scenario, const RunResult& result);
/// `iteration,rank,start_s,end_s`, where a rank is the GPU's number in the cluster.
std::string timings_csv(const Workload& workload, const RunResult& result);

/// The plain numbers of any run. A training step has `training_figures` too.
std::vector<Figure> run_figures(const Scenario& scenario, const RunResult& result);

}  // namespace collsim
