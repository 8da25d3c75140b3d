#pragma once

#include <optional>
#include <vector>

#include "api/common_options.hpp"
#include "configs/bench_reader.hpp"

namespace collsim {

inline constexpr Flag collective_flag{"--collective", "OP",
                                      "The collective; of a log, the tables to read"};
inline constexpr Flag table_flag{"--table", "N", "Read only this table of a log, from 1"};

/// `--collective`, which may also name a program of nccl-tests.
std::optional<Operation> chosen_collective(const option::Text& name);

LogSelection chosen_tables(const option::Text& collective, const option::Count& table);

/// Each chosen table of the logs, on the hardware of `own`. Reports its warnings, also those that
/// come before an error.
std::vector<BenchSource> benches_of_logs(const Paths& logs, const LogSelection& selection,
                                         const BenchSource& own, const InputLimits& limits,
                                         Reply& reply);

}  // namespace collsim
