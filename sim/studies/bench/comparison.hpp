#pragma once

#include "sim/studies/bench/bench.hpp"

namespace collsim {

/// Judges the measured rows by their ranges: fills in the bands, the slow sizes and the status.
void compare_with_log(const Bench& bench, BenchResult& result);

}  // namespace collsim
