#include "sim/shortcuts/circuit.hpp"

namespace collsim {

Circuit lay_circuit(Network& network, const Schedule& schedule, const Draws& draws) {
  Circuit circuit{.schedule = &schedule, .waits = schedule.waits};
  circuit.lines.reserve(schedule.streams.size());
  const std::span<std::uint32_t> count_at = network.scratch_by_link();  // when it was added
  Wire wire;
  for (StreamId id = 0; id < schedule.stream_count(); ++id) {
    const Stream& stream = schedule.streams[id];
    network.lay(wire, schedule, id, draws);
    circuit.lines.push_back({stream.walk, wire.top_rate, wire.latency});
    circuit.noise.add_row(wire.noise_span());
    const auto bytes = static_cast<double>(schedule.total_size(stream).count);
    for (const auto [link, weight] : wire.loads) {
      if (count_at[link] == 0) {
        circuit.links.push_back({link, network.capacities()[link]});
        count_at[link] = static_cast<std::uint32_t>(circuit.links.size());
      }
      circuit.loads.push({count_at[link] - 1, weight});
      circuit.links[count_at[link] - 1].bytes += bytes * weight;
    }
    circuit.loads.end_row();
  }
  for (const UsedLink& link : circuit.links) count_at[link.id] = 0;
  drop_roomy_links(circuit);
  return circuit;
}

void drop_roomy_links(Circuit& circuit) {
  constexpr double summing_error = 1e-10;
  std::vector<Bandwidth> wanted(circuit.links.size());
  for (StreamId id = 0; id < circuit.size(); ++id) {
    for (const auto [link, weight] : circuit.loads[id]) {
      wanted[link] = wanted[link] + circuit.lines[id].top_rate * weight;
    }
  }
  Jagged<Load> kept;
  for (StreamId id = 0; id < circuit.size(); ++id) {
    for (const Load& load : circuit.loads[id]) {
      if (wanted[load.link] > circuit.links[load.link].capacity * (1 + summing_error))
        kept.push(load);
    }
    kept.end_row();
  }
  circuit.loads = std::move(kept);
}

}  // namespace collsim
