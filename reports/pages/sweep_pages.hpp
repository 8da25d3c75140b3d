#pragma once

#include "reports/pages/page.hpp"
#include "reports/sweeps/sweep_report.hpp"

namespace collsim {

/// The page of a plan if the report has one, and otherwise that of a sweep.
Page sweep_page(const SweepReport& report);

}  // namespace collsim
