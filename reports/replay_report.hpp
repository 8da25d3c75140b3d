#pragma once

#include "reports/json.hpp"
#include "sim/studies/replay/analysis.hpp"

namespace collsim {

/// "A recorded job of 16 workers, 4 replicas of 4 stages, over 44 steps"
std::string replay_headline(const JobGraph& graph, const JobAnalysis& analysis);
/// What is lost, and then each cause with its remedy.
std::vector<std::string> replay_verdicts(const RecordedJob& job, const JobAnalysis& analysis);
std::string replay_text(const JobGraph& graph, const JobAnalysis& analysis);
Json::Object replay_json(const JobGraph& graph, const JobAnalysis& analysis);

}  // namespace collsim
