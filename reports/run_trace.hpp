#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/studies/run/run.hpp"

namespace collsim {

/// A trace chooses its ranks, and holds their messages, so as to stay within this many slices.
inline constexpr std::int64_t most_trace_slices = 200'000;

struct Trace {
  std::string text;
  std::string left_out;  // in words; empty if it holds everything
};

/// The trial on the `wanted` GPUs, or else on those that matter most. The result must have its log.
/// Throws InvalidConfig where that is empty.
Trace run_trace(const Scenario& scenario, const RunResult& result,
                const std::optional<std::vector<VertexId>>& wanted);

}  // namespace collsim
