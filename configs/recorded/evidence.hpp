#pragma once

#include <filesystem>
#include <span>

#include "configs/readers/parse_context.hpp"
#include "sim/studies/replay/hang.hpp"
#include "sim/studies/replay/step_history.hpp"

namespace collsim {

/// What a real job left behind. At least one of the three is there.
struct Evidence {
  std::optional<RecordedJob> job;  // from tables of operations, or from profiler traces
  std::optional<StepHistory> log;
  FlightDumps dumps;
};

/// Tells each file's kind by its contents. Of a folder, what is of no known kind is left out with a
/// warning. Throws BadInput.
Evidence read_evidence(std::span<const std::filesystem::path> paths, ParseContext& context);

}  // namespace collsim
