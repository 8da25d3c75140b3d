#pragma once

#include <map>

#include "configs/readers/parse_context.hpp"
#include "configs/timings/profiler_events.hpp"
#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// Gathers a job from its ranks' profiler traces. Kernels that follow each other at once are one
/// operation, and ranks that send to each other are the stages of one replica.
class ProfiledJob {
 public:
  void add(std::string_view text, const Location& file, ParseContext& context);
  RecordedJob finish() &&;

 private:
  void describe_call(const GpuKernel& kernel, std::int64_t rank, RecordedOp& op);

  RecordedJob job_;
  std::map<std::string, std::int32_t> groups_;
  std::vector<std::pair<std::int64_t, std::int64_t>> senders_and_receivers_;
  std::optional<long double> origin_us_;
};

}  // namespace collsim
