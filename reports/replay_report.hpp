#pragma once

#include "reports/suspects_report.hpp"

namespace collsim {

/// All that `replay` found. Each part is there if its evidence was.
struct ReplayReport {
  const JobGraph* graph = nullptr;  // and `analysis`, of traces
  const JobAnalysis* analysis = nullptr;
  std::optional<StepHistory> history;  // a log's, or else the traces'
  std::int64_t dumps = 0;
  std::vector<NamedSuspect> suspects;
  std::vector<Remedy> remedies;
};

/// "A recorded job of 16 workers, 4 replicas of 4 stages, over 44 steps"
std::string replay_headline(const ReplayReport& report);
/// Each suspect with its cost, and then when the job was slow.
std::vector<std::string> replay_verdicts(const ReplayReport& report);
std::string replay_text(const ReplayReport& report);
Json::Object replay_json(const ReplayReport& report);

}  // namespace collsim
