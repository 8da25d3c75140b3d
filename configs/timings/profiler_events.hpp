#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "configs/document/diagnostic.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// Old traces say nothing of size or group.
struct GpuKernel {
  double start_us = 0;
  double duration_us = 0;
  bool communicates = false;
  std::string name;  // if so, in plain spelling: the collective's, or else the kernel's own
  std::optional<double> bytes;
  std::optional<double> ranks;
  std::string group;
  std::vector<std::int64_t> members;  // where they are listed in full
  std::optional<std::int64_t> peer;   // of a send or a receive, as the trace numbers it

  bool is_deep_ep = false;

  [[nodiscard]] std::optional<Operation> operation() const;
};

/// What collsim reads of a PyTorch profiler trace.
struct ProfilerEvents {
  std::int64_t rank = 0;
  std::int64_t base_ns = 0;
  std::vector<std::int64_t> expert_group;  // where the trace lists one
  std::vector<GpuKernel> kernels;          // by their starts
  std::map<std::int64_t, double> step_starts_us;
};

/// Without `with_compute`, only the kernels that communicate are kept. Throws BadInput.
ProfilerEvents read_profiler_events(std::string_view text, const Location& file, bool with_compute);

}  // namespace collsim
