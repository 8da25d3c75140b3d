#pragma once

#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// PyTorch's batch_isend_irecv names no peer. This pairs such operations, of the `kind` given, by
/// their ends. Each pair has the lower rank first. A worker's operations must be in order.
std::vector<std::pair<std::uint32_t, std::uint32_t>> pair_peerless_sends(const RecordedJob& job,
                                                                         std::uint32_t kind);

}  // namespace collsim
