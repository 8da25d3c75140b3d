#include "topologies/generators/uplinks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace collsim {
namespace {

/// A count of cables this near a whole number is that number, off only by rounding.
constexpr double cable_tolerance = 1e-9;

}  // namespace

Uplinks::Uplinks(const LinkSpec& below, const UplinkSpec& wanted)
    : link_{.bandwidth = wanted.bandwidth.value_or(below.bandwidth),
            .latency = wanted.latency.value_or(below.latency),
            .jitter = wanted.jitter.value_or(below.jitter)},
      per_cable_down_{below.bandwidth / link_.bandwidth / wanted.oversubscription} {}

std::int64_t Uplinks::count_for(std::int64_t down) const {
  constexpr double more_than_any_switch = std::numeric_limits<int>::max();
  const double count = std::ceil(down * per_cable_down_ - cable_tolerance);
  return static_cast<std::int64_t>(std::clamp(count, 1.0, more_than_any_switch));
}

bool Uplinks::is_exact_for(std::int64_t down) const {
  return std::abs(down * per_cable_down_ - count_for(down)) <= cable_tolerance;
}

std::optional<std::int64_t> Uplinks::ports_down(int ports, std::int64_t step) const {
  const auto fits = [&](std::int64_t down) { return down > 0 && down + count_for(down) <= ports; };
  const std::int64_t half = ports / 2 / step * step;
  if (fits(half) && is_exact_for(half)) return half;

  std::int64_t most = static_cast<std::int64_t>(ports / (1 + per_cable_down_) + 1) / step * step;
  while (most > 0 && !fits(most)) most -= step;
  if (most == 0) return std::nullopt;
  for (std::int64_t down = most; 2 * down > most; down -= step) {
    if (is_exact_for(down)) return down;
  }
  return most;
}

InvalidConfig too_few_ports(const NetworkSpec& network, const std::string& need,
                            const std::string& remedy) {
  return {"cluster.network.switch_ports",
          fmt::format("a switch of {} ports cannot hold {}", network.switch_ports, need),
          fmt::format("raise switch_ports, or {}", remedy)};
}

}  // namespace collsim
