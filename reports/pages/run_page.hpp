#pragma once

#include "reports/pages/page.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// The result must have its `details` and its `explanation`.
Page run_page(const Scenario& scenario, const RunResult& result);

}  // namespace collsim
