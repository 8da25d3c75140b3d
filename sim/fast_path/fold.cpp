#include "sim/fast_path/fold.hpp"

#include <algorithm>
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

}  // namespace

Folded fold(const RoutedSchedule& routed, std::span<const ConnectionStart> starts) {
  return Folder{routed, starts}.fold();
}

}  // namespace collsim
