#pragma once

#include "api/common_options.hpp"
#include "reports/bench_report.hpp"

namespace collsim {

/// The flags that choose a table's rows. All but the last are those of nccl-tests.
Bindings bind_rows(BenchRequest& request);

/// Gives the bench its cases and iterations. What the flags leave open, its collective decides.
BenchHeading read_rows(const BenchRequest& request, Bench& bench);

}  // namespace collsim
