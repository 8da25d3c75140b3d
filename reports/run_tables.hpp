// The result must have its `details`.
#pragma once

#include <string>
#include <vector>

#include "sim/studies/replay/recorded_job.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// By link: the share of its nominal bandwidth that it used over the run.
std::vector<double> link_loads(const Cluster& cluster, const RunResult& result);

/// A row for each direction of each cable.
std::string links_csv(const Cluster& cluster, const RunResult& result);

/// The table that `collsim replay` reads.
std::string ops_csv(const RecordedJob& job);

/// A row for each rank that has a result, in NumPy's format. Types that NumPy lacks are widened to
/// fp32.
std::string outputs_npy(DataType type, const CheckResult& check);

}  // namespace collsim
