#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

namespace {

// Equal messages that start together keep the busiest link full until they end, and every rank has
// some on it, or on one nearly as busy.
void pace_by_busiest_link(RoutedSchedule& routed) {
  double longest = 0;
  for (const UsedLink& link : routed.links) {
    if (link.bytes > 0) longest = std::max(longest, link.bytes / link.capacity.bytes_per_second);
  }
  if (longest == 0) return;
  const Bytes size = routed.schedule->total_size(routed.schedule->connections.front());
  for (RoutedConnection& connection : routed.connections)
    connection.top_rate = std::min(connection.top_rate, size / Seconds{longest});
}

}  // namespace

RoutedSchedule route_schedule(Network& network, PlacedSchedule placed, const Draws& draws,
                              Meter meter) {
  const Schedule& schedule = *placed.schedule;
  RoutedSchedule routed{.schedule = &schedule, .waits = schedule.waits};
  routed.connections.reserve(schedule.connections.size());
  const std::span<std::uint32_t> position_of = network.scratch_by_link();  // from 1
  Path path;
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    const Connection& connection = schedule.connections[id];
    meter.check();
    network.route(path, placed, id, draws);
    routed.connections.push_back({connection.sequence, path.top_rate, path.latency});
    routed.noise.add_row(path.noise_span());
    const auto bytes = static_cast<double>(schedule.total_size(connection).count);
    for (const auto [link, weight] : path.loads) {
      if (position_of[link] == 0) {
        routed.links.push_back({link, network.capacities()[link]});
        position_of[link] = static_cast<std::uint32_t>(routed.links.size());
      }
      if (!schedule.is_bundled) routed.loads.push({position_of[link] - 1, weight});
      routed.links[position_of[link] - 1].bytes += bytes * weight;
    }
    routed.loads.end_row();
  }
  for (const UsedLink& link : routed.links) position_of[link.id] = 0;
  drop_roomy_links(routed);
  if (schedule.is_bundled) pace_by_busiest_link(routed);
  return routed;
}

Duration RoutedSchedule::mean_flight(ConnectionId id) const {
  Duration flight = connections[id].latency;
  for (const Noise& source : noise[id]) flight = extended(flight, source.sampler->mean());
  return flight;
}

RoutedSchedule with_mean_delays(RoutedSchedule routed) {
  for (ConnectionId id = 0; id < routed.size(); ++id)
    routed.connections[id].latency = routed.mean_flight(id);
  routed.noise = Jagged<Noise>::of_empty_rows(routed.size());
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
