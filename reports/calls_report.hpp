#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

// A run's collectives, and how their calls were simulated.

Json::Object collective_json(const Collective& collective);
Json protocol_json(std::optional<Protocol> protocol);
Json::Object calls_json(const Workload& workload, const RunResult& result);

std::string fidelity_lines(const Workload& workload, const HowTimed& timed);
/// A table of one job's collectives, those that take longest first.
std::string collectives_text(const RunResult& result, std::uint32_t job);

}  // namespace collsim
