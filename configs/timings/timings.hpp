#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "configs/readers/parse_context.hpp"
#include "configs/values/numbers.hpp"
#include "sim/schedule/collective.hpp"
#include "sim/studies/diagnose/hypothesis.hpp"

namespace collsim {

/// A timing as a file has it. Times are picoseconds, wide enough for a time of day.
struct TimingRow {
  Location where;
  std::int64_t gpu = 0;
  std::optional<std::int64_t> iteration;  // without one, a GPU's rows count in order
  std::optional<WideNumber> start;
  WideNumber duration = 0;
};

std::vector<TimingRow> rows_of_table(std::string_view text, const Location& file,
                                     ParseContext& context);

/// The NCCL kernels of a PyTorch profiler trace that ran `collective`.
std::vector<TimingRow> rows_of_trace(std::string_view text, const Location& file,
                                     const Collective& collective, ParseContext& context);

/// What tables of timings and PyTorch profiler traces say about a collective.
Observation read_observation(std::span<const std::string> files, const Collective& collective,
                             ParseContext& context);

}  // namespace collsim
