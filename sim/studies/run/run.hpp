#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/data/check_result.hpp"
#include "sim/libraries/nccl/error_ranges.hpp"
#include "sim/runtime/scenario.hpp"
#include "sim/runtime/trial.hpp"
#include "sim/studies/common/statistics.hpp"
#include "sim/studies/explain/explanation.hpp"
#include "sim/studies/fleet/campaign.hpp"

namespace collsim {

class Simulation;

struct RunOptions {
  CheckOptions check;
  Fidelity fidelity = Fidelity::automatic;
  bool exact = false;  // no short cuts, and `messages` unless a model is named
  bool measures_error = true;
  int threads = 1;
  /// In one trial. Past it the run is refused, with a hint that names `--max-messages`.
  std::int64_t max_messages = 100'000'000'000;
  std::optional<Bytes> memory;  // a run that is sure to need more is refused
  Meter meter;
  std::optional<std::int64_t> only_trial;  // replayed alone
  bool against_healthy = false;
  bool against_runner_up = false;  // of NCCL's tuner
  bool explain = false;
  bool keep_details = false;
  /// Above 0, the details have a log of the trial, with its messages if there are no more than
  /// this.
  std::int64_t logged_messages = 0;
};

inline TrialOptions trial_options(const RunOptions& options, std::int64_t number, Meter meter) {
  return {.number = number, .exact = options.exact, .meter = meter};
}

/// The calls of one collective of a job, in all its groups.
struct CollectiveResult {
  std::uint32_t job = 0;
  std::string name;
  Collective collective;  // on its first group, where `choice` was made too
  Choice choice;
  CallTimes times;
  Bandwidth algbw;  // over the mean time from a call's last join to its end
  Bandwidth busbw;
};

struct HowTimed {
  Fidelity fidelity = Fidelity::messages;
  std::int64_t calls = 0;
  std::int64_t simulated_ranks = 0;
  double relative_error = 0;  // measured, against an event for every message
  double events = 0;          // what that would cost
  bool is_bundled = false;
};

struct BusiestLink {
  LinkId link = 0;
  Bytes bytes;
  double utilization = 0;  // of its nominal bandwidth, over the whole run
  double share = 1;        // of that bandwidth, which lasting faults leave it

  [[nodiscard]] double load() const { return utilization / share; }
};

/// The first trials again, under the same draws and without the faults.
struct HealthyComparison {
  std::int64_t trials = 0;
  Seconds time{};       // their mean
  double slowdown = 1;  // the mean of the same trials with the faults, over `time`
};

struct JobResult {
  JobTimes times;
  std::optional<Seconds> alone;  // with the fabric to itself, where there are other jobs
};

/// What pages, traces and tables of links need beyond the figures.
struct RunDetails {
  std::shared_ptr<const Simulation> simulation;  // refers to the scenario
  std::shared_ptr<const OpLog> log;              // where it was asked for, or the run explained
  std::vector<double> carried;  // bytes by link, with every link of a bundle filled in
  std::vector<Duration> trial_times;
  std::vector<double> paused_s;  // by link
};

/// Where there are several trials, everything but `trials` and `healthy` describes the median one.
struct RunResult {
  Seconds time{};                   // of all iterations
  std::optional<ErrorRange> range;  // of real clusters' times over it, where that has been measured
  std::optional<Algorithm> algorithm;  // where the workload has one collective
  std::optional<Protocol> protocol;    // under `nccl`, as are the channels
  int channels = 0;
  std::vector<Candidate> candidates;  // fastest first; empty unless there was a choice
  std::int64_t messages = 0;
  Bandwidth algbw;  // zero where no time passes
  Bandwidth busbw;
  std::vector<std::vector<Interval>> timings;  // by iteration, then by rank or flow
  std::optional<BusiestLink> busiest_link;     // none where nothing is sent
  PauseLog pauses;
  std::int64_t trial = 0;  // its number
  std::optional<TimeSummary> trials;
  std::optional<TimeSummary> iterations;  // each from the end of the one before to its own
  std::optional<HealthyComparison> healthy;
  std::optional<CampaignResult> campaign;
  std::optional<Explanation> explanation;
  std::vector<JobResult> jobs;
  std::vector<CollectiveResult> collectives;
  HowTimed timed;
  CheckResult check;
  std::optional<RunDetails> details;
  std::vector<std::string> warnings;
};

/// Throws InvalidConfig for what cannot be asked, and Unfinished for what cannot end.
RunResult run_scenario(const Scenario& scenario, RunOptions options = {});

/// Each from the end of the one before to its own.
std::vector<Duration> iteration_times(const std::vector<std::vector<Interval>>& timings);

/// For campaigns and fleets, which time a step in many states of the fabric.
JobsTimer jobs_timer(RunOptions options);

}  // namespace collsim
