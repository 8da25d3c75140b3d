#pragma once

#include "configs/values/numbers.hpp"

namespace collsim {

/// 0 where the line has none.
inline double number_after(std::string_view label, std::string_view line) {
  const auto at = line.find(label);
  if (at == std::string_view::npos) return 0;
  return leading_number(trimmed(line.substr(at + label.size()))).value_or(NumberWithUnit{}).number;
}

struct LoggedIteration {
  double seconds = 0;       // the mean since the line before
  double global_batch = 0;  // 0 where the line does not say
};

/// From Megatron's line of "elapsed time per iteration", whatever stands around it.
inline std::optional<LoggedIteration> logged_iteration(std::string_view line) {
  const double seconds =
      number_after("per iteration (ms):", line) / 1000 + number_after("per iteration (s):", line);
  if (seconds <= 0) return std::nullopt;
  return {{seconds, number_after("global batch size:", line)}};
}

}  // namespace collsim
