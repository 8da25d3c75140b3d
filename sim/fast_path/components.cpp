#include "sim/fast_path/components.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace collsim {
namespace {

constexpr std::size_t fewest_connections_a_component = 2048;
/// With fewer messages a connection, the cutting costs more than it saves.
constexpr double fewest_messages_to_cut = 64;

std::vector<std::vector<ConnectionId>> independent_sets(const RoutedSchedule& routed) {
  const std::size_t first_link = routed.size();
  boost::disjoint_sets_with_storage<> sets{first_link + routed.links.size()};
  for (std::size_t id = 0; id < routed.size(); ++id) {
    for (const Wait& wait : routed.waits[id]) sets.union_set(id, std::size_t{wait.on});
    for (const Load& load : routed.loads[id]) sets.union_set(id, first_link + load.link);
  }
  std::vector<std::size_t> sizes(first_link + routed.links.size());
  for (std::size_t id = 0; id < routed.size(); ++id) ++sizes[sets.find_set(id)];

  std::vector<std::vector<ConnectionId>> members;
  std::vector<std::size_t> place_of(sizes.size());        // from 1
  std::size_t promised = fewest_connections_a_component;  // to the last
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    const std::size_t set = sets.find_set(std::size_t{id});
    if (place_of[set] == 0) {
      if (promised >= fewest_connections_a_component) {
        members.emplace_back();
        promised = 0;
      }
      promised += sizes[set];
      place_of[set] = members.size();
    }
    members[place_of[set] - 1].push_back(id);
  }
  return members;
}

}  // namespace

std::vector<Component> components_of(const RoutedSchedule& routed) {
  if (routed.size() <= fewest_connections_a_component ||
      routed.messages() < fewest_messages_to_cut * routed.size())
    return {};
  auto sets = independent_sets(routed);
  if (sets.size() == 1) return {};

  std::vector<Component> components;
  std::vector<ConnectionId> renumbered(routed.size());
  for (std::vector<ConnectionId>& members : sets) {
    for (ConnectionId at = 0; at < members.size(); ++at) renumbered[members[at]] = at;
    RoutedSchedule own{.schedule = routed.schedule};
    for (const ConnectionId id : members) {
      own.connections.push_back(routed.connections[id]);
      own.loads.add_row(routed.loads[id]);
      own.noise.add_row(routed.noise[id]);
      for (const Wait& wait : routed.waits[id])
        own.waits.push({renumbered[wait.on], wait.offset, wait.until});
      own.waits.end_row();
    }
    if (own.shares_links()) own.links = routed.links;
    components.push_back({std::move(own), std::move(members)});
  }
  return components;
}

}  // namespace collsim
