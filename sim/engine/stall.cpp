#include "sim/engine/stall.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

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
