#include "sim/runtime/call_pauses.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <queue>
#include <unordered_set>

#include "sim/engine/event_queue.hpp"

namespace collsim {
namespace {

/// Older pauses reach a member only over the longest lead.
constexpr std::size_t most_remembered_pauses = 64;

struct Stall {
  Participant member = 0;
  Duration end{};
  Duration delay{};  // by then
};

}  // namespace

CallPauses::CallPauses(const Stragglers& stragglers, PlacedSchedule placed, double reach)
    : calm_{never, never},
      stragglers_{&stragglers},
      members_{placed.schedule->ranks},
      reach_{reach} {
  std::unordered_set<std::uint64_t> seen;
  for (Participant member = 0; member < members_; ++member) {
    const VertexId gpu = placed.vertices[member];
    if (stragglers.next_stop(gpu, Duration{}) != never &&
        seen.insert(stragglers.pause_signature(gpu)).second)
      pausers_.push_back({gpu, member});
  }
}

// A wait for the message n before its own lets a connection lead by n. These are Dijkstra's
// shortest paths from the first connection.
double CallPauses::reach_of(const Schedule& schedule) {
  if (schedule.waits.items().empty()) return std::numeric_limits<double>::infinity();
  using Reached = std::pair<std::int64_t, ConnectionId>;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> nearest;
  std::vector<bool> is_reached(schedule.connections.size());
  std::int64_t longest = 0;
  for (nearest.emplace(0, 0); !nearest.empty();) {
    const auto [lead, id] = nearest.top();
    nearest.pop();
    if (is_reached[id]) continue;
    is_reached[id] = true;
    longest = lead;
    for (const Wait& wait : schedule.waits[id])
      nearest.emplace(lead + std::max(-wait.offset, 0), wait.on);
  }
  return 1.0 * longest / schedule.messages(schedule.connections.front());
}

Duration CallPauses::look_for_pauses(Duration start, Duration end) {
  calm_ = {start, never};
  for (const Pauser& pauser : pausers_)
    calm_.end = std::min(calm_.end, stragglers_->next_stop(pauser.gpu, start));
  return end <= calm_.end ? Duration{} : follow_pauses(start, end);
}

Duration CallPauses::follow_pauses(Duration start, Duration end) const {
  if (pausers_.size() == 1) return stragglers_->finish(pausers_[0].gpu, start, end - start) - end;
  const auto count = static_cast<std::uint32_t>(pausers_.size());
  const Seconds longest_lead = Seconds{end - start} * reach_;
  EventQueue stops;
  for (std::uint32_t pauser = 0; pauser < count; ++pauser)
    stops.set(pauser, std::max(start, stragglers_->next_stop(pausers_[pauser].gpu, start)));

  std::vector<Duration> delays(count);
  std::deque<Stall> recent;
  Duration forgotten{};
  Duration worst{};
  while (stops.next_time() < extended(end, worst)) {
    const Duration now = stops.next_time();
    const std::uint32_t pauser = stops.pop();
    Seconds behind = std::max<Seconds>(delays[pauser], forgotten - longest_lead);
    for (const Stall& other : recent) {
      const auto hops = (pausers_[pauser].member + members_ - other.member - 1) % members_ + 1;
      const Seconds lead = longest_lead * hops / (members_ - 1);
      behind =
          std::max<Seconds>(behind, other.delay - std::max(other.end - now, Duration{}) - lead);
    }
    if (now >= end + behind) continue;  // it has sent all that it had
    const Duration awake = stragglers_->awake(pausers_[pauser].gpu, now);
    delays[pauser] = extended(on_clock(behind), awake - now);
    worst = std::max(worst, delays[pauser]);
    recent.push_back({pausers_[pauser].member, awake, delays[pauser]});
    if (recent.size() > most_remembered_pauses) {
      if (recent.front().end <= now) forgotten = std::max(forgotten, recent.front().delay);
      recent.pop_front();
    }
    stops.set(pauser, std::max(awake, stragglers_->next_stop(pausers_[pauser].gpu, awake)));
  }
  return worst;
}

}  // namespace collsim
