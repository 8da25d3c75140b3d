#pragma once

#include <span>

#include "reports/pages/page.hpp"
#include "sim/studies/calibrate/calibration.hpp"

namespace collsim {

Page bench_page(std::span<const Bench> benches, std::span<const BenchResult> results);

/// `fitted` are the benches' results with the calibration's factors.
Page calibration_page(std::span<const Bench> benches, const Calibration& calibration,
                      std::span<const BenchResult> fitted);

}  // namespace collsim
