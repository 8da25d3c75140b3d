#include "sim/runtime/call_profile.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/fast_path/fixed_shares.hpp"

namespace collsim {
namespace {

// The runs that a jitter's spread is made of, in number and in messages.
constexpr double fewest_jitter_runs = 2;
constexpr double most_jitter_runs = 256;
constexpr double jitter_messages = 2e5;

/// The last to leave and the last to arrive. Nothing if it cannot finish.
std::optional<ConnectionTimes> last_times(FastPath& fast_path, std::int64_t series, Meter meter) {
  const auto times = fast_path.run(std::vector<ConnectionStart>(fast_path.routed().size()),
                                   {.series = series, .extrapolates = true, .meter = meter});
  if (!times) return std::nullopt;
  ConnectionTimes last;
  for (const ConnectionTimes& one : *times)
    last = {std::max(last.left, one.left), std::max(last.arrived, one.arrived)};
  return last;
}

/// Of the connection that needs longest at its top rate.
Seconds longest_sending(const RoutedSchedule& routed) {
  double longest = 0;
  for (ConnectionId id = 0; id < routed.size(); ++id)
    longest =
        std::max(longest, routed.bytes(id) / routed.connections[id].top_rate.bytes_per_second);
  return Seconds{longest};
}

std::uint64_t kinds_of_jitter(const RoutedSchedule& routed) {
  std::set<const void*> kinds{routed.schedule};
  for (const Noise& noise : routed.noise.items()) kinds.insert(noise.sampler);
  std::uint64_t hash = 0;
  for (const void* kind : kinds) hash = hash_of(hash, reinterpret_cast<std::uintptr_t>(kind));
  return hash;
}

/// All of a bundled call's messages leave together, and the slowest copy of any ends it.
Duration worst_flight_over_mean(const RoutedSchedule& routed, std::int64_t series, Meter meter) {
  Duration worst{};
  Duration mean{};
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    meter.check();
    mean = std::max(mean, routed.mean_flight(id));
    for (std::int64_t copy = 0; copy < routed.schedule->connections[id].copies; ++copy) {
      worst = std::max(worst, flight_time(routed.connections[id].latency, routed.noise[id],
                                          draw_number(series, copy)));
    }
  }
  return worst - mean;
}

}  // namespace

JitterSpread::JitterSpread(RoutedSchedule unshared, Duration usual, Meter meter)
    : fast_path_{std::move(unshared)},
      usual_{usual},
      meter_{meter},
      extras_(static_cast<std::size_t>(std::clamp(
                  jitter_messages / std::max(1.0, 1.0 * fast_path_.routed().schedule->messages()),
                  fewest_jitter_runs, most_jitter_runs)),
              never) {}

Duration JitterSpread::run(std::int64_t series) {
  if (fast_path_.routed().schedule->is_bundled)
    return worst_flight_over_mean(fast_path_.routed(), series, meter_);
  return last_times(fast_path_, series, meter_).value().arrived - usual_;
}

CallProfile CallProfiler::profile(RoutedSchedule routed) {
  CallProfile profile{.links = routed.links};
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    if (!routed.schedule->connections[id].is_local())
      profile.bytes = std::max(profile.bytes, routed.bytes(id));
  }
  if (routed.is_cut_off()) return profile;
  const Seconds uncrowded = longest_sending(routed);
  routed = with_fixed_shares(std::move(routed));
  routed.links = {};
  profile.crowded = on_clock(longest_sending(routed) - uncrowded);

  std::unique_ptr<JitterSpread>* spread =
      routed.noise.items().empty() ? nullptr : &spreads_[kinds_of_jitter(routed)];
  std::optional<RoutedSchedule> jittery;
  if (spread != nullptr && *spread == nullptr) jittery = routed;
  FastPath usual{with_mean_delays(std::move(routed))};
  const auto last = last_times(usual, 0, meter_);
  if (!last) return profile;
  profile.sent = last->left;
  profile.lasts = last->arrived;
  if (jittery) *spread = std::make_unique<JitterSpread>(std::move(*jittery), profile.lasts, meter_);
  if (spread != nullptr) profile.jitter = spread->get();
  return profile;
}

}  // namespace collsim
