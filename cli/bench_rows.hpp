#pragma once

#include "cli/command.hpp"
#include "reports/bench_report.hpp"

namespace collsim {

/// The flags that choose a table's rows. All but the last are those of nccl-tests.
std::vector<Flag> row_flags();

/// Gives the bench its cases and iterations. What the flags leave open, its collective decides.
BenchHeading read_rows(const Arguments& arguments, Bench& bench);

}  // namespace collsim
