#pragma once

#include "sim/studies/run/run.hpp"

namespace collsim {

/// Where real clusters' times fall over the result's, if that has been measured.
std::optional<ErrorRange> range_of(const Scenario& scenario, const RunResult& result);

/// One thing that the model may have wrong, and what that does to a time.
struct Doubt {
  std::string about;  // results that share it err alike
  ErrorRange range;

  /// The factor on the time in one draw: log-normal on each side of 1, with the range at its 7th
  /// and 93rd percentiles.
  [[nodiscard]] double factor(std::int64_t draw) const;
};

/// They are independent, and their factors multiply.
std::vector<Doubt> doubts_about(const Scenario& scenario, const RunResult& result);

}  // namespace collsim
