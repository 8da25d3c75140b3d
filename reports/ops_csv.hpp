#pragma once

#include <string>

#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// The table that `collsim replay` reads.
std::string ops_csv(const RecordedJob& job);

}  // namespace collsim
