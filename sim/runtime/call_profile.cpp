#include "sim/runtime/call_profile.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "sim/fast_path/fixed_shares.hpp"

namespace collsim {
namespace {

// The runs that a jitter's spread is made of, in number and in messages.
constexpr double fewest_jitter_runs = 2;
constexpr double most_jitter_runs = 256;
constexpr double jitter_messages = 2e5;

/// By connection. Nothing if it cannot finish.
auto run_together(FastPath& fast_path, std::int64_t series, Meter meter) {
  return fast_path.run(std::vector<ConnectionStart>(fast_path.routed().size()),
                       {.series = series, .extrapolates = true, .meter = meter});
}

/// The last to leave and the last to arrive.
ConnectionTimes last_of(std::span<const ConnectionTimes> times) {
  ConnectionTimes last;
  for (const ConnectionTimes& one : times)
    last = {std::max(last.left, one.left), std::max(last.arrived, one.arrived)};
  return last;
}

/// When each connection's first message leaves, if those that it waits for go at their top rates.
std::vector<Duration> first_departures(const RoutedSchedule& routed) {
  const auto lags = lags_or_zeros(routed);
  std::vector<ConnectionId> order(routed.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](ConnectionId id) { return lags[id]; });
  std::vector<Duration> firsts(routed.size());
  for (const ConnectionId id : order) {
    for (const auto [on, offset, until] : routed.waits[id]) {
      if (offset < 0 || offset >= routed.messages(on)) continue;
      const RoutedConnection& awaited = routed.connections[on];
      const Bytes first = routed.schedule->size(routed.schedule->connections[on], 0);
      const double bytes = std::min(first.count * (offset + 1.0), routed.bytes(on));
      const Seconds flight = until == Until::arrived ? awaited.latency : Duration{};
      const Seconds wait = Seconds{bytes / awaited.top_rate.bytes_per_second} + flight;
      firsts[id] = std::max(firsts[id], extended(firsts[on], on_clock(wait)));
    }
  }
  return firsts;
}

std::vector<MemberSpan> stagger_of(const RoutedSchedule& routed,
                                   std::span<const ConnectionTimes> times) {
  const Schedule& schedule = *routed.schedule;
  std::vector<Duration> leaves(schedule.participants.size());
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    const Connection& one = schedule.connections[id];
    leaves[one.from] = std::max(leaves[one.from], times[id].left);
    leaves[one.to] = std::max(leaves[one.to], times[id].arrived);
  }
  leaves.resize(schedule.ranks);
  const ConnectionTimes last = last_of(times);
  if (std::ranges::min(leaves) >= last.left) return {};

  std::vector<MemberSpan> spans(schedule.participants.size());
  for (ConnectionId id = 0; const Duration first : first_departures(routed)) {
    const Connection& one = schedule.connections[id++];
    for (const Participant end : {one.from, one.to})
      spans[end].needed = std::min(spans[end].needed, first);
  }
  spans.resize(schedule.ranks);
  for (Rank member = 0; member < schedule.ranks; ++member)
    spans[member] = {std::min(spans[member].needed, leaves[member]), last.arrived - leaves[member]};
  return spans;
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
  return last_of(run_together(fast_path_, series, meter_).value()).arrived - usual_;
}

CallProfile CallProfiler::profile(RoutedSchedule routed, const std::vector<bool>& receives) {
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
  const auto times = run_together(usual, 0, meter_);
  if (!times) return profile;
  const ConnectionTimes last = last_of(*times);
  profile.sent = last.left;
  profile.lasts = last.arrived;
  if (std::ranges::count(receives, false) > 0) profile.stagger = stagger_of(usual.routed(), *times);
  if (jittery) *spread = std::make_unique<JitterSpread>(std::move(*jittery), profile.lasts, meter_);
  if (spread != nullptr) profile.jitter = spread->get();
  return profile;
}

}  // namespace collsim
