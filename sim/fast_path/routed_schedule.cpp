#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

RoutedSchedule route_schedule(Network& network, PlacedSchedule placed, const Draws& draws) {
  const Schedule& schedule = *placed.schedule;
  RoutedSchedule routed{.schedule = &schedule, .waits = schedule.waits};
  routed.connections.reserve(schedule.connections.size());
  const std::span<std::uint32_t> count_at = network.scratch_by_link();  // when it was added
  Path path;
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    const Connection& connection = schedule.connections[id];
    network.route(path, placed, id, draws);
    routed.connections.push_back({connection.sequence, path.top_rate, path.latency});
    routed.noise.add_row(path.noise_span());
    const auto bytes = static_cast<double>(schedule.total_size(connection).count);
    for (const auto [link, weight] : path.loads) {
      if (count_at[link] == 0) {
        routed.links.push_back({link, network.capacities()[link]});
        count_at[link] = static_cast<std::uint32_t>(routed.links.size());
      }
      routed.loads.push({count_at[link] - 1, weight});
      UsedLink& used = routed.links[count_at[link] - 1];
      used.bytes += bytes * weight;
      used.peak = used.peak + path.top_rate * weight;
    }
    routed.loads.end_row();
  }
  for (const UsedLink& link : routed.links) count_at[link.id] = 0;
  drop_roomy_links(routed);
  return routed;
}

void drop_roomy_links(RoutedSchedule& routed) {
  constexpr double summing_error = 1e-10;
  std::vector<Bandwidth> wanted(routed.links.size());
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    for (const auto [link, weight] : routed.loads[id]) {
      wanted[link] = wanted[link] + routed.connections[id].top_rate * weight;
    }
  }
  Jagged<Load> kept;
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    for (const Load& load : routed.loads[id]) {
      if (wanted[load.link] > routed.links[load.link].capacity * (1 + summing_error))
        kept.push(load);
    }
    kept.end_row();
  }
  routed.loads = std::move(kept);
}

}  // namespace collsim
