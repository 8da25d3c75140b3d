#pragma once

#include "sim/studies/replay/job_graph.hpp"

namespace collsim {

/// Calls are sized for nodes of this many GPUs, with NVLink within and a NIC each.
inline constexpr std::int64_t written_node_gpus = 8;

/// Compute, and the waits that no call of the table can stand for.
bool is_written_as_compute(const JobGraph& graph, std::uint32_t op);

/// The keys under `steps:` for a recording's first `steps`, as configs/readers/table_job.hpp reads
/// them.
std::string program_table(const JobGraph& graph, const OpTimes& times, std::int64_t steps);

}  // namespace collsim
