#pragma once

#include <functional>

#include "topologies/units.hpp"

namespace collsim {

struct StepFit {
  double factor = 1;  // on all compute
  Seconds before{};
  Seconds after{};
};

inline constexpr double least_step_factor = 0.1;
inline constexpr double most_step_factor = 10;

/// Finds where the step takes the `measured` time, or else ends at a bound.
StepFit fit_step(const std::function<Seconds(double factor)>& step_at, double first_factor,
                 Seconds measured, double close = 2e-4);

}  // namespace collsim
