#include "sim/shortcuts/circuit_events.hpp"

#include "sim/engine/engine.hpp"

namespace collsim {
namespace {

/// Line i goes from rank 2i to rank 2i+1, so each starts and ends on its own.
Schedule schedule_of(const Circuit& circuit) {
  Schedule schedule{.participants = std::vector<VertexId>(std::size_t{2} * circuit.size()),
                    .ranks = 2 * circuit.size(),
                    .element_size = circuit.schedule->element_size,
                    .waits = circuit.waits,
                    .cargoes = circuit.schedule->cargoes};
  schedule.streams.reserve(circuit.size());
  for (StreamId id = 0; id < circuit.size(); ++id) {
    schedule.streams.push_back({.from = 2 * id, .to = 2 * id + 1, .walk = circuit.lines[id].walk});
  }
  return schedule;
}

/// A cable for each link that is shared: nothing else of the cluster is needed.
Cluster cluster_of(const Circuit& circuit, std::vector<LinkId>& link_for) {
  constexpr LinkId none = ~0U;
  Cluster cluster{.vertices = {{.role = Role::leaf}, {.role = Role::leaf}}};
  link_for.assign(circuit.links.size(), none);
  for (const Load& load : circuit.loads.items()) {
    if (link_for[load.link] != none) continue;
    link_for[load.link] = cluster.links();
    cluster.cables.push_back({0, 1, {}, {circuit.links[load.link].capacity}});
  }
  return cluster;
}

}  // namespace

std::vector<Passage> run_as_events(const Circuit& circuit, std::span<const Duration> starts,
                                   std::int64_t series, Duration deadline, Meter meter) {
  const Schedule schedule = schedule_of(circuit);
  std::vector<LinkId> link_for;
  const Cluster cluster = cluster_of(circuit, link_for);
  const auto lay = [&](Wire& wire, StreamId id) {
    wire.loads.assign(circuit.loads[id].begin(), circuit.loads[id].end());
    for (Load& load : wire.loads) load.link = link_for[load.link];
    wire.noise.assign(circuit.noise[id].begin(), circuit.noise[id].end());
    wire.top_rate = circuit.lines[id].top_rate;
    wire.latency = circuit.lines[id].latency;
  };
  const Fabric fabric{cluster};
  Network network{fabric, {}, {}};
  const Stragglers none;
  Engine engine{network, none, {0, 0}, {meter, circuit.messages()}};
  const TaskId task = engine.add(schedule, lay, series);
  std::vector<Passage> passages;
  passages.reserve(circuit.size());
  for (StreamId id = 0; id < circuit.size(); ++id) {
    passages.push_back({starts[id], too_long, too_long});
    engine.join(task, 2 * id, starts[id]);
    engine.join(task, 2 * id + 1, starts[id]);
  }
  const auto note = [&](TaskId /*task*/, Participant end, Duration time) {
    (end % 2 == 0 ? passages[end / 2].left : passages[end / 2].arrived) = time;
  };
  engine.run(note, deadline);
  return passages;
}

}  // namespace collsim
