#include "sim/fast_path/equal_connections.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <utility>

#include "topologies/hash.hpp"
#include "topologies/routing/refine.hpp"

namespace collsim {
namespace {

/// Connections and the links that they share, as the vertices of one graph: connections first.
class Folder {
 public:
  Folder(const RoutedSchedule& routed, std::span<const ConnectionStart> starts) : routed_{routed} {
    std::vector<std::uint64_t> colours;
    colours.reserve(routed.size());
    for (ConnectionId id = 0; id < routed.size(); ++id) colours.push_back(colour(id, starts[id]));
    if (routed.shares_links()) vertex_of_.resize(routed.links.size());
    for (const Load& load : routed.loads.items()) {
      if (vertex_of_[load.link] != 0) continue;
      vertex_of_[load.link] = static_cast<std::uint32_t>(colours.size());
      colours.push_back(bits_of(routed.links[load.link].capacity.bytes_per_second));
    }
    const Jagged<Observer> graph = observers(colours.size());
    classes_ = refine(std::move(colours), graph);
  }

  Folded fold() && {
    Folded folded{.routed = {.schedule = routed_.schedule, .links = routed_.links}};
    for (const std::uint32_t first : classes_.first_member) {
      if (first >= routed_.size()) break;
      folded.first_member.push_back(first);
      folded.routed.connections.push_back(routed_.connections[first]);
      folded.routed.noise.add_row(routed_.noise[first]);
      add_waits(folded.routed.waits, first);
    }
    add_loads(folded.routed);
    drop_roomy_links(folded.routed);
    folded.class_of = std::move(classes_.class_of);
    folded.class_of.resize(routed_.size());
    return folded;
  }

 private:
  [[nodiscard]] std::uint64_t colour(ConnectionId id, ConnectionStart start) const {
    if (!routed_.noise[id].empty()) return hash_of(id);
    const RoutedConnection& connection = routed_.connections[id];
    return hash_of(routed_.chunk_layout(id).rhythm(connection.sequence),
                   bits_of(connection.top_rate.bytes_per_second), connection.latency.count(),
                   start.time.count(), start.pausing);
  }

  [[nodiscard]] Jagged<Observer> observers(std::size_t vertices) const {
    return Jagged<Observer>::filed(vertices, [&](const auto& file) {
      for (ConnectionId id = 0; id < routed_.size(); ++id) {
        for (const Wait& wait : routed_.waits[id]) {
          file(wait.on, {id, static_cast<std::uint32_t>(wait.offset) << 1U |
                                 static_cast<std::uint32_t>(wait.until)});
        }
        for (const auto [link, weight] : routed_.loads[id]) {
          const auto label = static_cast<std::uint32_t>(mix(bits_of(weight)));
          file(vertex_of_[link], {id, label});
          file(id, {vertex_of_[link], label});
        }
      }
    });
  }

  void add_waits(Jagged<Wait>& folded, ConnectionId member) {
    waits_.assign(routed_.waits[member].begin(), routed_.waits[member].end());
    for (Wait& wait : waits_) wait.on = classes_.class_of[wait.on];
    std::ranges::sort(waits_);
    waits_.erase(std::ranges::unique(waits_).begin(), waits_.end());
    folded.add_row(waits_);
  }

  // The first link of a class stands for it, under the weight of all the connections that cross it.
  void add_loads(RoutedSchedule& folded) const {
    const auto crossings = Jagged<Load>::filed(folded.size(), [&](const auto& file) {
      for (ConnectionId id = 0; id < routed_.size(); ++id) {
        for (const Load& load : routed_.loads[id]) {
          const std::uint32_t vertex = vertex_of_[load.link];
          if (classes_.first_member[classes_.class_of[vertex]] != vertex) continue;
          file(classes_.class_of[id], load);
        }
      }
    });
    std::vector<double> weights(vertex_of_.size());
    for (ConnectionId id = 0; id < folded.size(); ++id) {
      for (const auto [link, weight] : crossings[id]) weights[link] += weight;
      Bandwidth& top_rate = folded.connections[id].top_rate;
      for (const Load& crossing : crossings[id]) {
        const double weight = std::exchange(weights[crossing.link], 0);
        if (weight == 0) continue;
        folded.loads.push({crossing.link, weight});
        top_rate = std::min(top_rate, folded.links[crossing.link].capacity / weight);
      }
      folded.loads.end_row();
    }
  }

  const RoutedSchedule& routed_;
  std::vector<std::uint32_t> vertex_of_;  // by link
  Partition classes_;
  std::vector<Wait> waits_;
};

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

Folded fold(const RoutedSchedule& routed, std::span<const ConnectionStart> starts) {
  return Folder{routed, starts}.fold();
}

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
