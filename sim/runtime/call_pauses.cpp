#include "sim/runtime/call_pauses.hpp"

#include <algorithm>
#include <cmath>

#include "sim/engine/event_queue.hpp"
#include "sim/fast_path/bands.hpp"

namespace collsim {
namespace {

constexpr Seconds unending{std::numeric_limits<double>::infinity()};

/// Channels pass delays on alike, so only some are followed: two, which hold both trees of a double
/// tree, and as many more as it takes for every sender to be in one.
std::uint32_t last_followed_channel(const Schedule& schedule) {
  std::vector<std::uint32_t> firsts(schedule.participants.size(), ~0U);
  for (const Connection& one : schedule.connections) {
    if (!one.is_local()) firsts[one.from] = std::min(firsts[one.from], one.channel);
  }
  std::erase(firsts, ~0U);
  firsts.push_back(1);
  return std::ranges::max(firsts);
}

}  // namespace

DelayWaves::DelayWaves(const Schedule& schedule, const Stragglers& stragglers, Meter meter)
    : schedule_{schedule},
      stragglers_{stragglers},
      meter_{meter},
      steps_(schedule.connection_count()) {
  RoutedSchedule unrouted{.schedule = &schedule, .waits = schedule.waits};
  for (const Connection& connection : schedule.connections) {
    unrouted.connections.push_back({connection.sequence});
    messages_.push_back(schedule.messages(connection));
  }
  lags_ = lags_or_zeros(unrouted);
  const std::uint32_t last_channel = last_followed_channel(schedule);
  std::vector<ConnectionId> followed;
  for (ConnectionId id = 0; id < unrouted.size(); ++id) {
    if (schedule.connections[id].channel > last_channel) continue;
    followed.push_back(id);
    rounds_ = std::max(rounds_, lags_[id] + messages_[id]);
  }
  followers_ = Jagged<Follower>::filed(unrouted.size(), [&](const auto& file) {
    for (const ConnectionId id : followed) {
      for (const Wait& wait : schedule.waits[id]) {
        if (ever_applies(unrouted, id, wait)) file(wait.on, {id, wait.offset});
      }
    }
  });
  sent_by_ = Jagged<ConnectionId>::filed(schedule.participants.size(), [&](const auto& file) {
    for (const ConnectionId id : followed) {
      if (!schedule.connections[id].is_local()) file(schedule.connections[id].from, id);
    }
  });
}

Duration DelayWaves::delay(const CollectiveCall& call, std::span<const VertexId> gpus,
                           Interval span) {
  const Duration length = std::max(span.end - span.start, Duration{1});
  round_ = Seconds{length} / rounds_;
  for (const ConnectionId id : std::exchange(delayed_, {})) steps_[id].clear();
  const Duration origin = hold_for_joins(call);
  EventQueue stops;
  for (Rank member = 0; member < gpus.size(); ++member)
    stops.set(member, std::max(origin, stragglers_.next_stop(gpus[member], origin)));

  for (Duration end{};;) {
    meter_.check();
    const Duration now = stops.next_time();
    const Seconds worst = spread(now == never ? unending : now - origin);
    end = std::max(end, extended(origin + length, on_clock(worst)));
    if (now >= end && waves_.empty()) return std::max(end - span.end, Duration{});
    while (stops.next_time() == now) {
      const Rank member = stops.pop();
      const Duration awake = stragglers_.awake(gpus[member], now);
      const Seconds sends = hold(member, now - origin, awake - origin);
      if (sends == unending) continue;
      // Pauses that end before it next sends cost nothing.
      const Duration due = std::max(awake, extended(origin, on_clock(sends)));
      stops.set(member, std::max(awake, stragglers_.next_stop(gpus[member], due)));
    }
  }
}

/// Starts a wave at each connection that waits for one of its ends. Gives when round 0 begins.
Duration DelayWaves::hold_for_joins(const CollectiveCall& call) {
  const Duration first = std::ranges::min(call.joins);
  const auto lateness = [&](Participant who) {
    return who < schedule_.ranks ? call.join_of(who) - first : Duration{};
  };
  for (const ConnectionId id : sent_by_.items()) {
    const Connection& one = schedule_.connections[id];
    launch(id, {0, std::max(lateness(one.from), lateness(one.to)) - lags_[id] * round_});
  }
  return extended(first, schedule_.launch.startup);
}

/// The first that has not left by `now`. It may be past the connection's last.
DelayWaves::Step DelayWaves::next_message(ConnectionId id, Seconds now) const {
  const auto is_past = [&](const Step& step) {
    return (lags_[id] + step.message) * round_ + step.delay < now;
  };
  const auto later = std::ranges::partition_point(steps_[id], is_past);
  Step next = later == steps_[id].begin() ? Step{} : *std::prev(later);
  const auto round = static_cast<std::int64_t>(std::ceil((now - next.delay) / round_));
  next.message = std::max(next.message, round - lags_[id]);
  return later != steps_[id].end() && later->message <= next.message ? *later : next;
}

/// Starts a wave at each message that falls into a pause. Gives when the member next sends.
Seconds DelayWaves::hold(Rank member, Seconds from, Seconds until) {
  Seconds sends = unending;
  for (const ConnectionId id : sent_by_[member]) {
    const auto [message, delay] = next_message(id, from);
    if (message >= messages_[id]) continue;
    const std::int64_t round = lags_[id] + message;
    launch(id, {message, until - round * round_});
    sends = std::min(sends, round * round_ + delay);
  }
  return sends;
}

Seconds DelayWaves::delay_of(ConnectionId id, std::int64_t message) const {
  const auto later = std::ranges::upper_bound(steps_[id], message, {}, &Step::message);
  return later == steps_[id].begin() ? Seconds{} : std::prev(later)->delay;
}

void DelayWaves::launch(ConnectionId id, Step step) {
  const Seconds before = delay_of(id, step.message);
  if (step.delay > before) waves_.push({(lags_[id] + step.message) * round_ + before, id, step});
}

/// Whether that message was less late before.
bool DelayWaves::raise(ConnectionId id, Step step) {
  if (delay_of(id, step.message) >= step.delay) return false;
  std::vector<Step>& steps = steps_[id];
  if (steps.empty()) delayed_.push_back(id);
  const auto same = std::ranges::lower_bound(steps, step.message, {}, &Step::message);
  const auto greater = std::ranges::upper_bound(same, steps.end(), step.delay, {}, &Step::delay);
  steps.insert(steps.erase(same, greater), step);
  return true;
}

/// Gives the most by which any of those waves delays the call's end. Later ones wait, as most are
/// overtaken by the wave of a later pause.
Seconds DelayWaves::spread(Seconds until) {
  Seconds worst{};
  while (!waves_.empty() && waves_.top().due <= until) {
    const auto [due, id, step] = waves_.top();
    waves_.pop();
    if (!raise(id, step)) continue;
    worst = std::max(worst, step.delay - (rounds_ - lags_[id] - messages_[id]) * round_);
    for (const auto [follower, offset] : followers_[id]) {
      const std::int64_t held = std::max<std::int64_t>(step.message - offset, 0);
      const std::int64_t spare =
          std::max<std::int64_t>(lags_[follower] - lags_[id] - offset - 1, 0);
      if (held < messages_[follower]) launch(follower, {held, step.delay - spare * round_});
    }
  }
  return worst;
}

Duration CallPauses::look_for_pauses(const CollectiveCall& call, Duration start, Duration end) {
  calm_ = {start, never};
  for (const VertexId gpu : gpus_)
    calm_.end = std::min(calm_.end, stragglers_->next_stop(gpu, start));
  return end <= calm_.end ? Duration{} : waves_->delay(call, gpus_, {start, end});
}

}  // namespace collsim
