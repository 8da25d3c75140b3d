#include "sim/engine/progress.hpp"

#include <fmt/core.h>

#include <string>
#include <utility>

namespace collsim {
namespace {

constexpr std::size_t most_named = 8;

std::string listed(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (std::size_t index = 0; index < std::min(items.size(), most_named); ++index) {
    text += fmt::format("{}{}", index == 0 ? "" : separator, items[index]);
  }
  if (items.size() > most_named) text += fmt::format(" and {} more", items.size() - most_named);
  return text;
}

/// Every stuck connection waits for another, so following the waits comes round to a cycle.
std::vector<ConnectionId> cycle_of_waits(const Progress& progress) {
  ConnectionId at = 0;
  while (progress.counts(at).arrived == progress.counts(at).total) ++at;
  std::vector<ConnectionId> trail;
  for (std::vector<bool> seen(progress.schedule().connections.size()); !seen[at];) {
    seen[at] = true;
    trail.push_back(at);
    at = progress.obstacle(at).value().on;
  }
  return {std::ranges::find(trail, at), trail.end()};
}

}  // namespace

Progress::Progress(const Schedule& schedule)
    : schedule_{&schedule},
      connections_(schedule.connections.size()),
      ranks_(schedule.participants.size()) {
  for (Participant who = schedule.ranks; who < ranks_.size(); ++who) ranks_[who].joined = true;
  for (ConnectionId id = 0; id < connections_.size(); ++id) {
    const Connection& connection = schedule.connections[id];
    connections_[id].counts.total = static_cast<std::int32_t>(schedule.messages(connection));
    ++ranks_[connection.from].open_ends;
    ++ranks_[connection.to].open_ends;
  }
  for (ConnectionId id = schedule.connection_count(); id-- > 0;) try_next(id);
}

bool Progress::is_met(const Wait& wait, std::int32_t message) const {
  const Counts& other = counts(wait.on);
  const std::int32_t needed = message + wait.offset;
  return needed < (wait.until == Until::left ? other.left : other.arrived) || needed >= other.total;
}

std::optional<Wait> Progress::obstacle(ConnectionId id) const {
  for (const Wait& wait : schedule_->waits[id]) {
    if (!is_met(wait, counts(id).begun)) return wait;
  }
  return std::nullopt;
}

void Progress::park(ConnectionId id, ConnectionId& list) {
  connections_[id].next_parked = std::exchange(list, id);
}

void Progress::wake(ConnectionId& list) {
  for (ConnectionId id = std::exchange(list, nobody); id != nobody;) {
    try_next(std::exchange(id, connections_[id].next_parked));
  }
}

void Progress::try_next(ConnectionId id) {
  ConnectionState& state = connections_[id];
  for (const auto waits = schedule_->waits[id]; state.waits_met < waits.size(); ++state.waits_met) {
    const Wait& wait = waits[state.waits_met];
    if (!is_met(wait, state.counts.begun)) {
      return park(id, connections_[wait.on].parked[static_cast<std::size_t>(wait.until)]);
    }
  }
  if (state.counts.begun == 0) {
    for (const Participant end : {schedule_->connections[id].from, schedule_->connections[id].to}) {
      if (!ranks_[end].joined) return park(id, ranks_[end].parked);
    }
  }
  state.waits_met = 0;
  ++state.counts.begun;
  begun_.push_back(id);
  // Of millions of connections, the one that this will wake is not in the cache yet.
  if (const ConnectionId next = state.parked.front(); next != nobody) {
    __builtin_prefetch(&connections_[next]);
    __builtin_prefetch(&schedule_->connections[next]);
    __builtin_prefetch(schedule_->waits[next].data());
  }
}

void Progress::close_end(Participant who) {
  if (--ranks_[who].open_ends == 0 && who < schedule_->ranks) finished_.push_back(who);
}

void Progress::join(Participant rank) {
  ranks_[rank].joined = true;
  if (ranks_[rank].open_ends == 0) finished_.push_back(rank);
  wake(ranks_[rank].parked);
}

void Progress::leave(ConnectionId id) {
  ConnectionState& state = connections_[id];
  if (++state.counts.left < state.counts.total) {
    try_next(id);
  } else {
    close_end(schedule_->connections[id].from);
  }
  wake(state.parked[static_cast<std::size_t>(Until::left)]);
}

void Progress::arrive(ConnectionId id) {
  ConnectionState& state = connections_[id];
  if (++state.counts.arrived == state.counts.total) close_end(schedule_->connections[id].to);
  wake(state.parked[static_cast<std::size_t>(Until::arrived)]);
}

Unfinished cut_off(const Cluster& cluster, PlacedSchedule placed, ConnectionId connection,
                   LinkId broken) {
  const Schedule& schedule = *placed.schedule;
  const auto name = [&](Participant who) { return cluster.name(placed.vertices[who]); };
  return Unfinished{fmt::format(
      "{} cannot reach {}: the link from {} to {} is down, and no other route opens",
      name(schedule.connections[connection].from), name(schedule.connections[connection].to),
      cluster.name(cluster.source(broken)), cluster.name(cluster.target(broken)))};
}

Unfinished deadlock(const Cluster& cluster, PlacedSchedule placed, const Progress& progress) {
  const Schedule& schedule = progress.schedule();
  const auto name = [&](Participant who) { return cluster.name(placed.vertices[who]); };
  std::vector<std::string> items;

  for (const ConnectionId id : cycle_of_waits(progress)) {
    items.push_back(fmt::format("message {} from {} to {}", progress.counts(id).begun,
                                name(schedule.connections[id].from),
                                name(schedule.connections[id].to)));
  }
  return Unfinished{
      fmt::format("deadlock: {}, which waits for the first", listed(items, ", which waits for "))};
}

Unfinished lasts_too_long() {
  return Unfinished{fmt::format("the run lasts over {} days, which is all that the clock holds",
                                std::chrono::floor<std::chrono::days>(longest_run).count())};
}

}  // namespace collsim
