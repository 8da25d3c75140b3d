#include "sim/studies/explain/call_summary.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "sim/fast_path/fast_path.hpp"
#include "sim/fast_path/fixed_shares.hpp"

namespace collsim {
namespace {

Seconds& part(std::span<Seconds> parts, Spent kind) {
  return parts[static_cast<std::size_t>(kind)];
}

/// Zero if it is cut off.
Seconds time_together(RoutedSchedule routed, Fidelity model, Meter meter) {
  const bool is_whole = model == Fidelity::calls;
  if (is_whole && !routed.is_cut_off()) routed = with_fixed_shares(std::move(routed));
  const std::vector<ConnectionStart> starts(routed.size());
  const auto times =
      FastPath{std::move(routed)}.run(starts, {.extrapolates = is_whole, .meter = meter});
  return times && !times->empty() ? std::ranges::max(*times, {}, &ConnectionTimes::arrived).arrived
                                  : Duration{};
}

/// Of the connection that needs longest, with its links to itself.
Seconds longest_on_wire(const RoutedSchedule& routed) {
  Duration longest{};
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    const Bytes size = routed.schedule->total_size(routed.schedule->connections[id]);
    if (size > 0_B) longest = std::max(longest, size / routed.connections[id].top_rate);
  }
  return longest;
}

}  // namespace

const CallSummariser::Alone& CallSummariser::alone(PlanId id, Duration time) {
  past_.as_it_was->move_to(time);
  const auto [entry, is_new] = known_.try_emplace({id, past_.as_it_was->state()});
  if (!is_new) return entry->second;
  const Plan& plan = plans_[id];
  const Schedule& schedule = plan.schedule();
  RoutedSchedule routed = route_schedule(*past_.as_it_was, plan.placed(), past_.draws, meter_);
  entry->second.has_jitter = !routed.noise.items().empty();
  routed.noise = Jagged<Noise>::of_empty_rows(routed.size());
  const Seconds whole = time_together(routed, plans_.fidelity(), meter_);
  if (whole == Seconds{}) return entry->second;

  Seconds latency{};
  Seconds software{};
  for (ConnectionId at = 0; at < routed.size(); ++at) {
    latency += std::exchange(routed.connections[at].latency, {});
    software += schedule.transports[schedule.connections[at].transport].latency;
  }
  const Seconds sending = latency == Seconds{}
                              ? whole
                              : std::min(whole, time_together(routed, plans_.fidelity(), meter_));
  const Seconds own = longest_on_wire(routed);
  Seconds fullest = own;
  for (const UsedLink& link : routed.links)
    fullest = std::max(fullest, Seconds{link.bytes / link.capacity.bytes_per_second});
  past_.with_sound_gpus->move_to(time);
  const Seconds sound =
      longest_on_wire(route_schedule(*past_.with_sound_gpus, plan.placed(), past_.draws, meter_));

  Parts& parts = entry->second.parts;
  const double software_share = latency > Seconds{} ? software / latency : 0;
  part(parts, Spent::software) = schedule.launch.startup + (whole - sending) * software_share;
  part(parts, Spent::latency) = (whole - sending) * (1 - software_share);
  if (fullest == Seconds{}) return entry->second;
  part(parts, Spent::wire) = sending * (sound / fullest);
  part(parts, Spent::reduction) = sending * ((own - sound) / fullest);
  part(parts, Spent::sharing) = sending * (1 - own / fullest);
  return entry->second;
}

Spent CallSummariser::cause_of_excess(const Alone& usual, Duration from, Duration to) const {
  if (past_.as_it_was->next_change(from) < to) return Spent::wire;
  if (past_.as_it_was->cluster().reduce_bandwidth != unlimited) return Spent::reduction;
  return usual.has_jitter ? Spent::jitter : Spent::sharing;
}

Rank CallSummariser::go_back(PathBuilder& path, const CallRecord& call,
                             std::span<const Duration> joins, Rank member) {
  const Plan& plan = plans_[call.plan];
  const Duration end = path.now;
  Rank last = member;
  for (Rank other = 0; other < joins.size(); ++other) {
    if (joins[other] > joins[last] && joins[other] <= end) last = other;
  }
  const Duration from = std::clamp(plan.from, std::min(joins[last], end), end);

  const Alone& usual = alone(call.plan, from);
  Parts parts = usual.parts;
  const Seconds expected = std::reduce(parts.begin(), parts.end());
  Seconds excess = end - from - expected;
  for (Seconds& one : parts) one *= excess < Seconds{} ? (end - from) / expected : 1;
  const auto charge = [&](Spent kind, Seconds most) {
    const Seconds charged = std::clamp(excess, Seconds{}, std::max(most, Seconds{}));
    part(parts, kind) += charged;
    excess -= charged;
  };
  VertexId paused = plan.vertices[last];
  Duration longest_pause{};
  Seconds pauses{};
  for (const VertexId gpu : plan.gpus()) {
    const Duration own = stragglers_.paused(gpu, from, end);
    pauses += own;
    if (own > longest_pause) std::tie(paused, longest_pause) = std::pair{gpu, own};
  }
  charge(Spent::sharing, call.shared);
  charge(Spent::late_rank, pauses);
  charge(Spent::software, plan.schedule().launch.shortest - expected);
  charge(cause_of_excess(usual, from, end), excess);

  const auto largest = static_cast<Spent>(std::ranges::max_element(parts) - parts.begin());
  const auto who = [&](Spent kind) {
    return kind == Spent::late_rank ? paused : plan.vertices[last];
  };
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const auto kind = static_cast<Spent>(index);
    if (kind != largest)
      path.go_back(std::max(from, path.now - on_clock(parts.at(index))), kind, who(kind));
  }
  path.go_back(from, largest, who(largest));
  path.go_back(joins[last], Spent::restart, plan.vertices[last]);
  return last;
}

}  // namespace collsim
