#include "sim/runtime/lock_step.hpp"

#include <algorithm>
#include <unordered_map>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Its bytes on the busiest link or connection, and its longest way.
Seconds rough_time_of(const RoutedSchedule& routed) {
  double sending = 0;
  Duration latency{};
  for (const UsedLink& link : routed.links)
    sending = std::max(sending, link.bytes / link.capacity.bytes_per_second);
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    const Bytes size = routed.schedule->total_size(routed.schedule->connections[id]);
    sending = std::max(sending, size.count / routed.connections[id].top_rate.bytes_per_second);
    latency = std::max(latency, routed.connections[id].latency);
  }
  return Seconds{sending} + latency;
}

/// Workers, and then groups.
Partition classes_by_program(const Plans& plans, const Stragglers& stragglers) {
  const Roster& roster = plans.roster();
  std::vector<std::uint64_t> colours;
  colours.reserve(roster.workers.size() + roster.members.rows());
  for (const Roster::PlacedWorker& worker : roster.workers)
    colours.push_back(colour_of(worker, stragglers));
  const auto first_group = static_cast<std::uint32_t>(colours.size());
  colours.resize(first_group + roster.members.rows());
  const auto observers = Jagged<Observer>::filed(colours.size(), [&](const auto& file) {
    for (std::uint32_t group = 0; group < roster.members.rows(); ++group) {
      std::vector<bool> is_root(roster.members[group].size());
      for (const PlanId id : plans.of_group(group)) {
        const auto* collective =
            std::get_if<Collective>(&plans.workload()
                                         .jobs[plans[id].use.job]
                                         .program->communications[plans[id].use.communication]);
        if (collective != nullptr && has_root(collective->op)) is_root[collective->root] = true;
      }
      for (std::uint32_t position = 0; const auto [worker, membership] : roster.members[group]) {
        file(first_group + group, {worker, 2 * membership + (is_root[position] ? 1 : 0)});
        file(worker,
             {first_group + group, static_cast<std::uint32_t>(hash_of(position++, membership))});
      }
    }
  });
  return refine(std::move(colours), observers);
}

}  // namespace

Folding fold_in_lock_step(const Plans& plans, Network& network, const Stragglers& stragglers,
                          SoloRuns& solo_runs) {
  const Partition all = classes_by_program(plans, stragglers);
  const auto first_group = static_cast<std::uint32_t>(plans.roster().workers.size());
  Classes groups = Classes::of_part(all, first_group, all.class_of.size());

  std::vector<Seconds> times(groups.class_of.size());
  std::vector<std::uint64_t> link_colours;
  for (const Bandwidth capacity : network.capacities())
    link_colours.push_back(hash_of(bits_of(capacity.bytes_per_second)));
  std::unordered_map<const CallShape*, Seconds> by_shape;
  for (PlanId id = 0; id < plans.initial().size(); ++id) {
    const Roster::Use& use = plans[id].use;
    const PlanRoute& route = solo_runs.route(id);
    const RoutedSchedule& routed = route.shape->routed();
    const auto [time, is_new] = by_shape.try_emplace(route.shape);
    if (is_new) time->second = rough_time_of(routed);
    times[use.group] += time->second * use.calls;
    for (std::size_t at = 0; at < route.links.size(); ++at)
      link_colours[route.links[at]] +=
          hash_of(groups.class_of[use.group], use.communication, bits_of(routed.links[at].bytes));
  }

  Folding::LockStep lock_step{.spread = std::vector(groups.count(), 0.0)};
  lock_step.groups = Jagged<std::uint32_t>::filed(groups.count(), [&](const auto& file) {
    for (std::uint32_t group = 0; group < times.size(); ++group)
      file(groups.class_of[group], group);
  });
  for (std::uint32_t of_class = 0; of_class < groups.count(); ++of_class) {
    const auto [fastest, slowest] = std::ranges::minmax(
        lock_step.groups[of_class], {}, [&](std::uint32_t group) { return times[group]; });
    groups.first_member[of_class] = slowest;
    if (times[slowest] > Seconds{})
      lock_step.spread[of_class] = 1 - times[fastest] / times[slowest];
  }
  const auto unobserved = Jagged<Observer>::filed(link_colours.size(), [](const auto& /*file*/) {});
  Folding folding{plans.roster(), Classes::of_part(all, 0, first_group), std::move(groups),
                  Classes{refine(std::move(link_colours), unobserved)}};
  folding.lock_step = std::move(lock_step);
  return folding;
}

}  // namespace collsim
