#include "sim/studies/calibrate/step_fit.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {

// The time is nearly linear in the factor, so a few secants reach it.
StepFit fit_step(const std::function<Seconds(double factor)>& step_at, double first_factor,
                 Seconds measured, double close) {
  constexpr int most_tries = 12;
  StepFit fit{first_factor, step_at(first_factor)};
  fit.after = fit.before;
  Seconds slope = fit.before / first_factor;
  for (int tries = 0; tries < most_tries && std::abs(fit.after / measured - 1) > close; ++tries) {
    const double next = std::clamp(fit.factor + (measured - fit.after) / slope, least_step_factor,
                                   most_step_factor);
    if (next == fit.factor) break;
    const Seconds time = step_at(next);
    if (const Seconds secant = (time - fit.after) / (next - fit.factor); secant > Seconds{})
      slope = secant;
    fit = {next, fit.before, time};
  }
  return fit;
}

}  // namespace collsim
