#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/libraries/nccl/error_ranges.hpp"
#include "sim/studies/bench/nccl_tests.hpp"
#include "sim/studies/run/run.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {

/// What differs between the rows of a table.
struct BenchCase {
  Bytes size;
  DataType type = DataType::fp32;
  Reduction reduction = Reduction::sum;
  Rank root = 0;
  std::optional<Seconds> measured;
};

/// One run of nccl-tests.
struct Bench {
  Scenario scenario;  // with a collective, which each case changes
  std::vector<BenchCase> cases;
  std::int64_t iterations = nccl_tests::default_iterations;
  std::string log;  // where the measured times come from, if there are any
  nccl_tests::Launching launching;
  ErrorRanges ranges;
  bool has_wrong_values = false;        // by the log's own check
  std::string other_gpu;                // the log's, where it is not the scenario's
  std::vector<std::string> unmodelled;  // variables of its environment
  std::set<std::string> hosts;          // that the log names

  [[nodiscard]] Collective collective() const { return lone_collective(scenario.workload).value(); }
};

struct BenchRow {
  BenchCase asked;
  std::int64_t count = 0;  // elements, of one shard where there are shards
  Seconds time{};          // of one iteration
  ErrorRange range;        // of real clusters' times over it
  Bandwidth algbw;         // zero where no time passes
  Bandwidth busbw;
  Algorithm algorithm = Algorithm::ring;
  std::optional<Protocol> protocol;
  int channels = 0;
  CheckResult check;
};

/// How the measured rows of one band compare with their predictions.
struct BandComparison {
  SizeBand band;
  std::int64_t rows = 0;
  double ratio = 1;  // the median of measured over predicted time

  bool falls_short = false;  // most of its rows are above their ranges
  bool exceeds = false;      // or below
};

struct BenchResult {
  enum class Status : std::uint8_t { healthy, faster, slow, other_hardware, wrong_values };

  std::vector<BenchRow> rows;
  std::vector<BandComparison> bands;  // those with measured rows
  std::vector<Bytes> slow_sizes;
  Status status = Status::healthy;
  std::vector<std::string> warnings;  // each once
};

/// The size that nccl-tests runs when asked for `size`: whole elements, and shards of a multiple
/// of 16 bytes.
Bytes rounded_size(Bytes size, Operation op, DataType type, std::int64_t ranks);

/// A result for each bench. The rows of all share the threads. The automatic check is a sample, of
/// two rows a bench.
std::vector<BenchResult> run_benches(std::span<const Bench> benches, const RunOptions& options);

}  // namespace collsim
