#pragma once

#include <string>

#include "sim/studies/run/run.hpp"

namespace collsim {

/// The trial in Chrome's trace event format, which Perfetto opens. The result must have its
/// `details`.
std::string chrome_trace(const Scenario& scenario, const RunResult& result, Meter meter = {});

}  // namespace collsim
