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
  void describe_call(const GpuKernel& kernel, const ProfilerEvents& events, bool names_groups,
                     RecordedOp& op);
  void describe_hop(const GpuKernel& kernel, std::int64_t rank, RecordedOp& op);
  std::int32_t group_named(const std::string& name);
  /// Gives the pair's group.
  std::int32_t note_hop(const std::string& group, std::int64_t from, std::int64_t to);
  void find_stages();

  RecordedJob job_;
  std::map<std::string, std::int32_t> groups_;
  std::set<std::pair<std::int64_t, std::int64_t>> senders_and_receivers_;
  std::optional<long double> origin_us_;
};

}  // namespace collsim
