#include "sim/shortcuts/circuit.hpp"

namespace collsim {

Circuit lay_circuit(Network& network, const Schedule& schedule, const Draws& draws,
                    std::vector<double>& carried) {
  Circuit circuit{.schedule = &schedule, .waits = schedule.waits};
  circuit.lines.reserve(schedule.streams.size());
  Wire wire;
  for (StreamId id = 0; id < schedule.stream_count(); ++id) {
    const Stream& stream = schedule.streams[id];
    network.lay(wire, schedule, id, draws);
    circuit.lines.push_back({stream.walk, wire.top_rate, wire.latency});
    circuit.noise.add_row(wire.noise_span());
    circuit.loads.add_row(wire.load_span());
    const auto bytes = static_cast<double>(schedule.total_size(stream).count);
    for (const Load& load : wire.loads) carried[load.link] += bytes * load.fraction;
  }
  drop_roomy_links(circuit, network.capacities());
  return circuit;
}

void drop_roomy_links(Circuit& circuit, std::span<const Bandwidth> capacities) {
  constexpr double summing_error = 1e-10;
  std::vector<Bandwidth> wanted(capacities.size());
  for (StreamId id = 0; id < circuit.size(); ++id) {
    for (const auto [link, weight] : circuit.loads[id]) {
      wanted[link] = wanted[link] + circuit.lines[id].top_rate * weight;
    }
  }
  Jagged<Load> kept;
  for (StreamId id = 0; id < circuit.size(); ++id) {
    for (const Load& load : circuit.loads[id]) {
      if (wanted[load.link] > capacities[load.link] * (1 + summing_error)) kept.push(load);
    }
    kept.end_row();
  }
  circuit.loads = std::move(kept);
}

}  // namespace collsim
