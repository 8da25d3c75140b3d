#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/data/check_result.hpp"
#include "sim/nccl/protocol.hpp"
#include "sim/workloads/scenario.hpp"
#include "sim/workloads/trial.hpp"

namespace collsim {

struct RunOptions {
  CheckOptions check;
  bool exact = false;  // every message is an event: no short cuts
  int threads = 1;
  /// In one trial. Past it the run is refused, with a hint that names `--max-messages`.
  std::int64_t max_messages = 100'000'000'000;
  Meter meter;
};

/// An algorithm that `auto` weighed.
struct Candidate {
  Algorithm algorithm = Algorithm::ring;
  /// Under `nccl`, its tuner's estimate. None where it was given up, as slower than another.
  std::optional<Seconds> time;
  std::optional<Protocol> protocol;
};

struct BusiestLink {
  LinkId link = 0;
  Bytes bytes;
  double utilization = 0;  // of its nominal bandwidth, over the whole run
};

struct TrialSummary {
  std::int64_t count = 0;
  Seconds mean{};
  Seconds p50{};
  Seconds p99{};
  Seconds max{};
};

/// Where there are several trials, everything but `trials` describes the median one.
struct RunResult {
  Seconds time{};                      // of all iterations
  std::optional<Algorithm> algorithm;  // what ran; none for flows
  std::optional<Protocol> protocol;    // under `nccl`, as are the channels
  int channels = 0;
  std::vector<Candidate> candidates;  // fastest first; empty unless there was a choice
  std::int64_t messages = 0;
  Bandwidth algbw;  // zero where no time passes
  Bandwidth busbw;
  std::vector<std::vector<Interval>> timings;  // by iteration, then by rank or flow
  std::optional<BusiestLink> busiest_link;     // none where nothing is sent
  std::optional<TrialSummary> trials;
  CheckResult check;
  std::vector<std::string> warnings;
};

/// Throws a Refusal for what cannot be asked, and Unfinished for what cannot end.
RunResult run_scenario(const Scenario& scenario, const RunOptions& options = {});

}  // namespace collsim
