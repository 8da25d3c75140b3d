#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "reports/json.hpp"
#include "sim/studies/bench/bench.hpp"

namespace collsim {

/// What nccl-tests repeats of its command line.
struct BenchHeading {
  Bytes first;
  Bytes last;
  std::string step;  // "2(factor)"
  std::int64_t warmup = 1;
};

/// The output of nccl-tests. What collsim adds stands in comments.
std::string bench_text(const Bench& bench, const BenchResult& result, const BenchHeading& heading);

/// Measured beside predicted, and the verdict.
std::string comparison_text(const Bench& bench, const BenchResult& result);
/// A sentence for each thing that is amiss, worst first, or one that says that nothing is.
std::vector<std::string> comparison_verdicts(const Bench& bench, const BenchResult& result);
/// The same, a line each.
std::string comparison_verdict(const Bench& bench, const BenchResult& result);

std::string prediction_verdict(const BenchResult& result);
/// Of all tables, the worst first. Each names its table where there are several.
std::vector<std::string> bench_verdicts(std::span<const Bench> benches,
                                        std::span<const BenchResult> results);

Json::Object bench_json(std::span<const Bench> benches, std::span<const BenchResult> results);

/// "ring ll128"
std::string method_of(const BenchRow& row);
/// "all_reduce on 16 GPUs in 2 nodes"
std::string bench_in_brief(const Bench& bench);

}  // namespace collsim
