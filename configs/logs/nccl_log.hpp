#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "configs/logs/log_environment.hpp"
#include "configs/readers/parse_context.hpp"
#include "sim/studies/bench/bench.hpp"

namespace collsim {

/// How many ranks a table may have had. Without a list of them, its bandwidths narrow it down.
struct RankCounts {
  std::int64_t fewest = 1;
  std::int64_t most = std::int64_t{1} << 30;

  [[nodiscard]] bool allows(std::int64_t ranks) const { return fewest <= ranks && ranks <= most; }
};

/// One table of a log, understood.
struct LoggedRun {
  Location where;
  Operation op = Operation::all_reduce;
  RankCounts ranks;
  std::optional<std::int64_t> nodes;  // where the log lists every rank's host
  std::set<std::string> hosts;
  std::optional<std::int64_t> gpus_per_thread;
  std::int64_t iterations = nccl_tests::default_iterations;
  nccl_tests::Launching launching;
  LoggedSettings settings;
  bool uses_graphs = false;
  bool has_wrong_values = false;
  std::set<std::string> gpus;    // the models, as the driver names them
  bool typed = true;             // false where the table has no column of types
  std::vector<BenchCase> cases;  // every row, with its out-of-place time
};

/// Which of a log's tables are wanted; by default all.
struct LogSelection {
  std::optional<Operation> op;        // also names the collective of a table that does not
  std::optional<std::int64_t> table;  // from 1
};

/// At least one run, or else throws BadInput. Whatever it leaves out unasked, it warns of.
std::vector<LoggedRun> read_nccl_log(const std::filesystem::path& file,
                                     const LogSelection& selection, ParseContext& context);

}  // namespace collsim
