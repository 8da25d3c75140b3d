#include "sim/fast_path/fast_path.hpp"

#include <algorithm>

#include "sim/engine/engine.hpp"
#include "sim/engine/meter.hpp"
#include "sim/fast_path/routed_schedule.hpp"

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

/// Times connections that share links, on the engine. Nothing if they cannot finish.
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

bool starts_fit(const Folded& folded, std::span<const ConnectionStart> starts) {
  for (ConnectionId id = 0; id < starts.size(); ++id) {
    if (starts[id] != starts[folded.first_member[folded.class_of[id]]]) return false;
  }
  return true;
}

template <class Item>
std::vector<Item> picked(std::span<const Item> items, const std::vector<ConnectionId>& places) {
  std::vector<Item> some;
  some.reserve(places.size());
  for (const ConnectionId place : places) some.push_back(items[place]);
  return some;
}

bool is_mostly_quiet(const RoutedSchedule& routed) {
  ConnectionId noisy = 0;
  for (ConnectionId id = 0; id < routed.size(); ++id) noisy += routed.noise[id].empty() ? 0 : 1;
  return noisy < routed.size() / 16 + 1;
}

}  // namespace

std::optional<std::vector<ConnectionTimes>> FastPath::run(std::span<const ConnectionStart> starts,
                                                          const RunInputs& inputs) {
  if (whole_.is_cut_off()) return std::nullopt;
  if (recurrences_.empty() || (folded_ && !starts_fit(*folded_, starts))) prepare(starts);
  if (!folded_) return time_distinct(starts, inputs);
  const auto by_class = time_distinct(picked(starts, folded_->first_member), inputs);
  if (!by_class) return std::nullopt;
  return picked(std::span{*by_class}, folded_->class_of);
}

void FastPath::prepare(std::span<const ConnectionStart> starts) {
  if (is_mostly_quiet(whole_)) folded_ = fold(whole_, starts);
  components_ = components_of(distinct());
  recurrences_.clear();
  for (const Component& component : components_)
    recurrences_.push_back(Recurrence::of(component.routed));
  if (components_.empty()) recurrences_.push_back(Recurrence::of(distinct()));
}

FastPath::Times FastPath::time_distinct(std::span<const ConnectionStart> starts,
                                        const RunInputs& inputs) {
  const auto time = [&](std::size_t at, const RoutedSchedule& routed,
                        std::span<const ConnectionStart> from) -> Times {
    RunInputs own = inputs;
    own.meter = inputs.meter.part(1.0 / recurrences_.size());
    if (recurrences_[at]) return recurrences_[at]->run(from, own);
    return run_as_events(routed, from, own);
  };
  if (components_.empty()) return time(0, distinct(), starts);
  std::vector<ConnectionTimes> times(starts.size());
  for (std::size_t at = 0; at < components_.size(); ++at) {
    const auto& [routed, members] = components_[at];
    const Times own = time(at, routed, picked(starts, members));
    if (!own) return std::nullopt;
    for (std::size_t member = 0; member < members.size(); ++member)
      times[members[member]] = (*own)[member];
  }
  return times;
}

}  // namespace collsim
