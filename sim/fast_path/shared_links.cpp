#include "sim/fast_path/shared_links.hpp"

#include "sim/engine/engine.hpp"

namespace collsim {
namespace {

/// Connection i goes from rank 2i to rank 2i+1, so each starts and ends on its own.
Schedule schedule_of(const RoutedSchedule& routed, std::span<const ConnectionStart> starts) {
  Schedule schedule{.ranks = 2 * routed.size(),
                    .element_size = routed.schedule->element_size,
                    .waits = routed.waits,
                    .chunk_layouts = routed.schedule->chunk_layouts};
  schedule.connections.reserve(routed.size());
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    schedule.participants.insert(schedule.participants.end(), 2, starts[id].pausing);
    schedule.connections.push_back(
        {.from = 2 * id, .to = 2 * id + 1, .sequence = routed.connections[id].sequence});
  }
  return schedule;
}

/// A cable for each link that is shared: nothing else of the cluster is needed.
Cluster cluster_of(const RoutedSchedule& routed, std::vector<LinkId>& link_for) {
  constexpr LinkId none = ~0U;
  Cluster cluster{.vertices = {{.role = Role::leaf}, {.role = Role::leaf}}};
  link_for.assign(routed.links.size(), none);
  for (const Load& load : routed.loads.items()) {
    if (link_for[load.link] != none) continue;
    link_for[load.link] = cluster.links();
    cluster.cables.push_back({0, 1, {}, {routed.links[load.link].capacity}});
  }
  return cluster;
}

}  // namespace

std::optional<std::vector<ConnectionTimes>> run_as_events(const RoutedSchedule& routed,
                                                          std::span<const ConnectionStart> starts,
                                                          const RunInputs& inputs) {
  const Schedule schedule = schedule_of(routed, starts);
  std::vector<LinkId> link_for;
  const Cluster cluster = cluster_of(routed, link_for);
  const auto route = [&](Path& path, ConnectionId id) {
    path.loads.assign(routed.loads[id].begin(), routed.loads[id].end());
    for (Load& load : path.loads) load.link = link_for[load.link];
    path.noise.assign(routed.noise[id].begin(), routed.noise[id].end());
    path.top_rate = routed.connections[id].top_rate;
    path.latency = routed.connections[id].latency;
  };
  const ReducedTopology topology{cluster};
  Network network{topology, {}, {}};
  const Stragglers none;
  std::vector<ConnectionTimes> times(routed.size());
  Participant finished = 0;
  const auto note = [&](const Engine& engine, Participant end) {
    (end % 2 == 0 ? times[end / 2].left : times[end / 2].arrived) = engine.now();
    ++finished;
  };
  Engine engine{network,
                inputs.pauses != nullptr ? *inputs.pauses : none,
                {0, 0},
                {.on_finish = [&](TaskId /*task*/, Participant end) { note(engine, end); }},
                {inputs.meter, routed.messages()}};
  const TaskId task = engine.add(schedule, route, inputs.series);
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    times[id] = {too_long, too_long};
    engine.join(task, 2 * id, starts[id].time);
    engine.join(task, 2 * id + 1, starts[id].time);
  }
  if (engine.run(std::min(inputs.deadline, longest_run)) && finished < schedule.ranks)
    return std::nullopt;
  return times;
}

}  // namespace collsim
