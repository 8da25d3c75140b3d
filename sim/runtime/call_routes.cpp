#include "sim/runtime/call_routes.hpp"

#include <algorithm>
#include <unordered_set>

#include "topologies/hash.hpp"

namespace collsim {

CallRoutes::CallRoutes(const TrialSetup& setup) : setup_{setup}, profiler_{setup.meter} {
  const Network::Unsteady unsteady = setup.network.unsteady();
  may_reroute_ = unsteady.reroutes;
  setup.network.move_to_calm();
  for (const Plan& plan : setup.plans.all()) {
    const PlanRoute& route = calm_.emplace_back(find(static_cast<PlanId>(calm_.size())));
    is_exposed_.push_back(
        plan.successor != no_plan || calm_.size() > setup.plans.initial().size() ||
        std::ranges::any_of(route.links, [&](LinkId link) { return unsteady.links[link]; }) ||
        std::ranges::any_of(plan.vertices, [&](VertexId one) { return unsteady.vertices[one]; }));
    may_reroute_ = may_reroute_ || plan.successor != no_plan;
  }
  setup.network.move_to(Duration{});
}

const PlanRoute& CallRoutes::now(PlanId id) {
  if (!is_exposed_[id]) return calm_[id];
  const auto [entry, is_new] = by_state_.try_emplace({id, setup_.network.state()});
  if (is_new) entry->second = find(id);
  return entry->second;
}

PlanRoute CallRoutes::find(PlanId id) {
  const Plan& plan = setup_.plans[id];
  PlanRoute route;
  // With one plan, the probe would cost as much as it could save.
  const bool is_alone = setup_.plans.all().size() == 1;
  const auto [entry, is_new] =
      profiles_.try_emplace(is_alone ? setup_.network.state() : probe(plan, route.links));
  if (is_new) {
    entry->second =
        profiler_.profile(route_schedule(setup_.network, plan.placed(), setup_.draws, setup_.meter),
                          setup_.plans.receives(id));
  }
  route.profile = &entry->second;
  if (is_alone) {
    for (const UsedLink& link : route.profile->links) route.links.push_back(link.id);
  }
  if (setup_.network.cluster().lossless) find_turns(plan, route);
  return route;
}

void CallRoutes::find_turns(const Plan& plan, PlanRoute& route) const {
  Path path;
  for (ConnectionId id = 0; id < plan.schedule().connection_count(); ++id) {
    if (plan.schedule().total_size(plan.schedule().connections[id]).count == 0) continue;
    setup_.network.route(path, plan.placed(), id, setup_.draws);
    route.turns.insert(route.turns.end(), path.turns.begin(), path.turns.end());
    const auto queues = [&](LinkId link) { return setup_.network.cluster().queues_for(link); };
    if (std::ranges::any_of(path.loads, queues, &Load::link))
      route.window = std::max(route.window, path.window);
  }
  merge_turns(route.turns);
}

/// Hashes all that a routed schedule would hold, with links numbered as they are met.
std::uint64_t CallRoutes::probe(const Plan& plan, std::vector<LinkId>& links) {
  setup_.meter.check();
  std::uint64_t shape = hash_of(reinterpret_cast<std::uintptr_t>(&plan.schedule()));
  const auto add = [&](std::uint64_t word) { shape = mix(shape + golden_step + word); };
  Network& network = setup_.network;
  const std::span<std::uint32_t> number_of = network.scratch_by_link();
  Path path;
  for (const ConnectionId id : distinct_connections(plan.schedule())) {
    network.route(path, plan.placed(), id, setup_.draws);
    add(bits_of(path.top_rate.bytes_per_second));
    add(path.latency.count());
    for (const Noise& noise : path.noise) add(reinterpret_cast<std::uintptr_t>(noise.sampler));
    for (const auto [link, fraction] : path.loads) {
      if (number_of[link] == 0) {
        links.push_back(link);
        number_of[link] = static_cast<std::uint32_t>(links.size());
        add(bits_of(network.capacities()[link].bytes_per_second));
      }
      add(bits_of(fraction) + number_of[link]);
    }
  }
  for (const LinkId link : links) number_of[link] = 0;
  return shape;
}

/// One of each set of connections that take the same route at the same costs, as channels do.
std::span<const ConnectionId> CallRoutes::distinct_connections(const Schedule& schedule) {
  const auto [entry, is_new] = distinct_.try_emplace(&schedule);
  if (!is_new) return entry->second;
  const bool is_hashed = setup_.network.cluster().routing == Routing::ecmp;
  std::unordered_set<std::uint64_t> seen;
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    const Connection& one = schedule.connections[id];
    const std::uint64_t kind = hash_of(one.from, one.via, one.to, one.transport,
                                       one.reduced_on_arrival, is_hashed ? one.channel : 0);
    if (seen.insert(kind).second) entry->second.push_back(id);
  }
  return entry->second;
}

}  // namespace collsim
