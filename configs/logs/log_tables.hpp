#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "configs/logs/log_environment.hpp"
#include "configs/logs/log_layout.hpp"
#include "configs/readers/parse_context.hpp"
#include "sim/studies/bench/nccl_tests.hpp"

namespace collsim {

/// One table of nccl-tests, and what the lines around it say.
struct LogTable {
  Location where;
  std::string program;    // "all_reduce_perf", where nccl-tests names itself
  std::string mentioned;  // the last program named in other text, such as a command line
  std::optional<std::int64_t> gpus_per_thread;
  std::optional<std::int64_t> iterations;
  nccl_tests::Launching launching;
  LoggedSettings settings;
  bool uses_graphs = false;
  bool failed = false;                        // its footer says so
  std::map<std::int64_t, std::string> hosts;  // by rank, of the first group
  std::set<std::string> gpus;                 // "NVIDIA H100 80GB HBM3"
  bool split = false;                         // the ranks are in several groups
  std::vector<LogRow> rows;                   // never empty
};

/// Finds the tables among whatever else a job printed. Warns of each row that it cannot use.
std::vector<LogTable> find_tables(std::string_view text, const Location& file,
                                  ParseContext& context);

}  // namespace collsim
