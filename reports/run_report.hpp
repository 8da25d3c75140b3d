#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/json.hpp"
#include "reports/named_figures.hpp"
#include "sim/libraries/msccl/algorithm.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/runtime/scenario.hpp"
#include "sim/studies/explain/explanation.hpp"
#include "sim/studies/fleet/campaign.hpp"
#include "sim/studies/run/run.hpp"
#include "sim/workloads/trace_facts.hpp"
#include "sim/workloads/training/facts.hpp"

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

// A run's collectives, and how their calls were simulated.

Json::Object collective_json(const Collective& collective);
Json protocol_json(std::optional<Protocol> protocol);
Json::Object calls_json(const Workload& workload, const RunResult& result);

std::string fidelity_lines(const Workload& workload, const HowTimed& timed);
/// A table of one job's collectives, those that take longest first.
std::string collectives_text(const RunResult& result, std::uint32_t job);

std::string jobs_headline(const Workload& jobs);
/// Each job's time, and where it went.
std::string jobs_text(const Workload& jobs, const RunResult& result);
Json::Object jobs_json(const Workload& jobs, const RunResult& result);

// What was read from a user's algorithm or trace.

std::string msccl_text(const MscclAlgorithm& algorithm);
Json msccl_json(const MscclAlgorithm& algorithm);

std::string traced_job_text(const TraceFacts& facts);
Json traced_job_json(const TraceFacts& facts);

/// Of the worst root, if there is any.
std::vector<std::string> pause_verdicts(const Scenario& scenario, const PauseLog& log);
Json pauses_json(const Scenario& scenario, const PauseLog& log);

/// In days, from one day on.
std::string long_time_text(Seconds time);

std::string campaign_text(const Campaign& campaign, const CampaignResult& result);
/// The same in one sentence.
std::string campaign_verdict(const Campaign& campaign, const CampaignResult& result);
Json campaign_json(const Campaign& campaign, const CampaignResult& result);
/// The members that depend on prices.
Json::Object campaign_costs_json(const Bill& bill, Seconds time, std::optional<double> tokens);

/// The tables of a trial that took `time`.
std::string explanation_text(const Cluster& cluster, const Explanation& explanation, Seconds time);
Json::Object explanation_json(const Cluster& cluster, const Explanation& explanation);

/// "node0.gpu3, rank 3 (joins late)"
std::string accusation(const Cluster& cluster, const Blame& blame);
std::string why_no_log();

/// For a table, and for a sentence.
std::string_view spending_label(Spent kind);
std::string_view spending_phrase(Spent kind);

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
