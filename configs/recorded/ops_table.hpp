#pragma once

#include <map>
#include <optional>

#include "configs/document/diagnostic.hpp"
#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// Gathers a job from tables with a row for each operation.
class OpsTables {
 public:
  void add(std::string_view text, const Location& file);
  RecordedJob finish() && { return std::move(job_); }

 private:
  RecordedJob job_;
  std::map<std::int64_t, std::uint32_t> workers_;  // by rank
  std::optional<long double>
      origin_;  // in picoseconds: a double has too few digits for a time of day
};

}  // namespace collsim
