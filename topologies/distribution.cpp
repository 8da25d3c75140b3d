// Quantile functions, for a mean m, a spread s and z(p) that of the standard normal:
//
//   exponential  -m ln(1 - p)
//   normal       m + s z(p)
//   log-normal   m exp(v z(p) - v^2 / 2),  where v^2 = ln(1 + s^2 / m^2)
//   uniform      m + s (2p - 1)
//   Pareto       m (1 - 1/a) (1 - p)^(-1/a),  for the tail index a
//
// Johnson, Kotz and Balakrishnan, Continuous Univariate Distributions, volume 1.

#include "topologies/distribution.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace collsim {
namespace {

using Picoseconds = std::chrono::duration<double, std::pico>;

double standard_normal_quantile(double probability) {
  // Boost would otherwise work in long double, which is slow and differs between processors.
  constexpr boost::math::policies::policy<boost::math::policies::promote_double<false>> in_double;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, in_double);
}

Picoseconds log_normal_quantile(Picoseconds mean, Picoseconds deviation, double probability) {
  if (mean == Picoseconds::zero()) return mean;
  const double variance = std::log1p(std::pow(deviation / mean, 2));
  return mean *
         std::exp(std::sqrt(variance) * standard_normal_quantile(probability) - variance / 2);
}

Duration sample_quantile(const std::vector<Duration>& sorted, double probability) {
  const auto position = static_cast<std::size_t>(probability * static_cast<double>(sorted.size()));
  return sorted[std::min(position, sorted.size() - 1)];
}

Duration as_delay(Picoseconds draw) { return on_clock(std::max(draw, Picoseconds::zero())); }

}  // namespace

Duration Distribution::quantile(double probability) const {
  switch (shape) {
    case Shape::constant: break;
    case Shape::exponential: return as_delay(mean * -std::log1p(-probability));
    case Shape::normal: return as_delay(mean + spread * standard_normal_quantile(probability));
    case Shape::log_normal: return as_delay(log_normal_quantile(mean, spread, probability));
    case Shape::uniform: return as_delay(mean + spread * (2 * probability - 1));
    case Shape::pareto:
      return as_delay(mean * (1 - 1 / tail_index) * std::pow(1 - probability, -1 / tail_index));
    case Shape::samples: return sample_quantile(*samples, probability);
  }
  return mean;
}

}  // namespace collsim
