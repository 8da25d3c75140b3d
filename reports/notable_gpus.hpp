#pragma once

#include <vector>

#include "sim/studies/run/run.hpp"

namespace collsim {

/// Those with a fault of their own. Where the result is explained, the first costs most.
std::vector<VertexId> faulty_gpus(const Scenario& scenario, const RunResult& result);
/// Those, and then the ones with a faulty cable.
std::vector<VertexId> hampered_gpus(const Scenario& scenario, const RunResult& result);

/// The GPUs most worth seeing, each once: the first few that are hampered, one that runs each
/// program, those on the critical path, and one for each class of equal ranks. The result must have
/// its log.
std::vector<VertexId> notable_gpus(const Scenario& scenario, const RunResult& result);

}  // namespace collsim
