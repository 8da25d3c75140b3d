#pragma once

#include <filesystem>
#include <span>

#include "configs/readers/parse_context.hpp"
#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// From tables of operations, or from one PyTorch profiler trace a rank. Throws BadInput.
RecordedJob read_recorded_job(std::span<const std::filesystem::path> files, ParseContext& context);

}  // namespace collsim
