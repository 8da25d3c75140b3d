#pragma once

#include <map>
#include <optional>

#include "configs/document/diagnostic.hpp"
#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// Gathers a job from tables with a row for each operation.
class OpsTables {
 public:
  /// False where the text has no such table. Throws BadInput.
  bool add(std::string_view text, const Location& file);
  RecordedJob finish() && { return std::move(job_); }

 private:
  RecordedJob job_;
  std::map<std::int64_t, std::uint32_t> workers_;  // by rank
  /// In picoseconds: a double has too few digits for a time of day.
  std::optional<long double> origin_;
};

}  // namespace collsim
