#include "sim/runtime/solo_runs.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Random delays make patterns of joins that never come again.
constexpr std::size_t most_remembered_connections = 1U << 18U;
constexpr double fewest_messages_for_fixed_shares = 1e5;
constexpr double fixed_shares_error = 0.05;

}  // namespace

CallShape::CallShape(RoutedSchedule whole, std::span<const ConnectionId> distinct)
    : fast_path{std::move(whole)}, distinct{distinct} {
  const Schedule& schedule = *routed().schedule;
  for (ConnectionId id = 0; id < routed().size(); ++id) {
    const auto own = static_cast<double>(schedule.total_size(schedule.connections[id]).count);
    if (own == 0 || schedule.connections[id].is_local()) continue;
    bytes = std::max(bytes, own);
    double busy = own / routed().connections[id].top_rate.bytes_per_second;
    for (const Load& load : routed().loads[id]) {
      const UsedLink& link = routed().links[load.link];
      busy = std::max(busy, link.bytes / link.capacity.bytes_per_second);
    }
    least_busy = std::min(least_busy, Seconds{busy});
  }
}

double CallShape::burstiness(Duration lasts) const {
  return least_busy < lasts ? 1 - least_busy / lasts : 0;
}

/// One of each set of connections that take the same route at the same costs, as channels do.
std::span<const ConnectionId> SoloRuns::distinct_connections(const Schedule& schedule) {
  const auto [entry, is_new] = distinct_.try_emplace(&schedule);
  if (!is_new) return entry->second;
  const bool is_hashed = network_.cluster().routing == Routing::ecmp;
  std::unordered_set<std::uint64_t> seen;
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    const Connection& one = schedule.connections[id];
    // With one plan, finding them would cost more than it saves.
    if (plans_.all().size() == 1 ||
        seen.insert(hash_of(one.from, one.via, one.to, one.transport, one.reduced_on_arrival,
                            is_hashed ? one.channel : 0))
            .second) {
      entry->second.push_back(id);
    }
  }
  return entry->second;
}

// The signature covers all that a routed schedule holds, with links numbered as they are met.
void SoloRuns::probe(const Plan& plan, PlanRoute& found) {
  found.signature = hash_of(reinterpret_cast<std::uintptr_t>(&plan.schedule()));
  const auto add = [&](auto... words) {
    found.signature = mix(found.signature ^ hash_of(words...));
  };
  const std::span<std::uint32_t> number_of = network_.scratch_by_link();
  Path path;
  for (const ConnectionId id : distinct_connections(plan.schedule())) {
    network_.route(path, plan.placed(), id, draws_);
    add(bits_of(path.top_rate.bytes_per_second), path.latency.count());
    for (const Noise& noise : path.noise)
      add(reinterpret_cast<std::uintptr_t>(noise.sampler), noise.key);
    for (const auto [link, fraction] : path.loads) {
      if (number_of[link] == 0) {
        found.links.push_back(link);
        number_of[link] = static_cast<std::uint32_t>(found.links.size());
        add(bits_of(network_.capacities()[link].bytes_per_second));
      }
      add(bits_of(fraction) + number_of[link]);
    }
  }
  for (const LinkId link : found.links) number_of[link] = 0;
}

const PlanRoute& SoloRuns::route(PlanId id) {
  for (const auto& [state, known] : by_plan_[id]) {
    if (state == network_.state()) return *known;
  }
  PlanRoute& found = routes_.emplace_back(PlanRoute{.number = routes_.size()});
  by_plan_[id].emplace_back(network_.state(), &found);
  const Plan& plan = plans_[id];
  const bool is_only_route = plans_.all().size() == 1 && network_.next_change(Duration{}) == never;
  if (!is_only_route) probe(plan, found);
  auto shape = shapes_.find(found.signature);
  if (shape == shapes_.end()) {
    shape = shapes_
                .try_emplace(found.signature, route_schedule(network_, plan.placed(), draws_),
                             distinct_connections(plan.schedule()))
                .first;
  }
  found.shape = &shape->second;
  if (is_only_route) {
    for (const UsedLink& link : found.shape->routed().links) found.links.push_back(link.id);
  }
  return found;
}

// A member that comes before all whom it talks to might as well have come with the first of them.
// Returns a hash of the pattern.
std::uint64_t SoloRuns::find_offsets(const Plan& plan, const CallShape& shape,
                                     std::span<const Duration> joins) {
  const auto [first, last] = std::ranges::minmax(joins);
  offsets_.assign(joins.size(), Duration{});
  if (first == last) return 0;
  const auto join_of = [&](Participant who) {
    return who < joins.size() ? joins[who] : Duration{};
  };
  for (const ConnectionId id : shape.distinct) {
    const Connection& connection = plan.schedule().connections[id];
    const Duration start = std::max(join_of(connection.from), join_of(connection.to)) - last;
    for (const Participant end : {connection.from, connection.to}) {
      if (end < joins.size()) offsets_[end] = std::min(offsets_[end], start);
    }
  }
  std::uint64_t pattern = 0;
  for (std::size_t member = 0; member < joins.size(); ++member) {
    if (offsets_[member] != Duration{}) pattern += hash_of(member, offsets_[member].count());
  }
  return pattern;
}

std::shared_ptr<const SoloRun> SoloRuns::run_unpaused(const Plan& plan, CallShape& shape,
                                                      std::span<const Duration> joins,
                                                      const RunInputs& inputs) {
  const std::uint64_t pattern = find_offsets(plan, shape, joins);
  if (const auto known = shape.runs.find(pattern); known != shape.runs.end()) {
    inputs.meter.advance(1);
    return known->second;
  }
  if (pattern != 0 && shape.routed().shares_links() &&
      spare_event_messages_ < shape.routed().messages()) {
    if (auto near = as_if_together(plan, shape, joins, inputs)) return near;
  }
  std::shared_ptr<const SoloRun> solo = simulate(plan, shape, std::ranges::max(joins), inputs);
  if (shape.runs.size() * shape.routed().size() > most_remembered_connections) shape.runs.clear();
  if (shape.routed().noise.items().empty()) shape.runs[pattern] = solo;
  return solo;
}

/// Null where they are too far apart. It leaves `offsets_` as they were.
std::shared_ptr<const SoloRun> SoloRuns::as_if_together(const Plan& plan, CallShape& shape,
                                                        std::span<const Duration> joins,
                                                        const RunInputs& inputs) {
  const std::vector<Duration> offsets = offsets_;
  const auto together =
      run_unpaused(plan, shape, std::vector(joins.size(), std::ranges::max(joins)), inputs);
  offsets_ = offsets;
  if (!together || -std::ranges::min(offsets) > together->lasts) return nullptr;
  auto near = std::make_shared<SoloRun>(*together);
  near->error +=
      on_clock(-std::accumulate(offsets.begin(), offsets.end(), Seconds{}) / offsets.size());
  return near;
}

std::shared_ptr<const SoloRun> SoloRuns::run(const Plan& plan, CallShape& shape,
                                             std::span<const Duration> joins, RunInputs inputs) {
  const Duration last_join = std::ranges::max(joins);
  auto solo = run_unpaused(plan, shape, joins, inputs);
  if (!solo || !stragglers_.any_pause()) return solo;
  const auto is_stopped = [&](VertexId gpu) {
    return stragglers_.next_stop(gpu, last_join + solo->began) <= extended(last_join, solo->lasts);
  };
  if (std::ranges::none_of(plan.gpus(), is_stopped)) return solo;
  inputs.pauses = &stragglers_;
  inputs.meter = inputs.meter.part(0);
  const auto paused = simulate(plan, shape, last_join, inputs);
  paused->paused = std::max(paused->lasts - solo->lasts, Duration{});
  return paused;
}

std::shared_ptr<SoloRun> SoloRuns::simulate(const Plan& plan, CallShape& shape, Duration last_join,
                                            const RunInputs& inputs) {
  const Schedule& schedule = plan.schedule();
  const auto start_of = [&](Participant who) {
    return who < schedule.ranks ? extended(last_join + offsets_[who], schedule.launch.startup)
                                : Duration{};
  };
  // Between switches, a connection starts with the call.
  const Duration first = last_join + std::ranges::min(offsets_);
  std::vector<ConnectionStart> starts;
  starts.reserve(schedule.connections.size());
  for (const Connection& connection : schedule.connections) {
    starts.push_back({std::max({first, start_of(connection.from), start_of(connection.to)})});
    const VertexId sender = plan.vertices[connection.from];
    if (inputs.pauses != nullptr && stragglers_.next_stop(sender, first) != never)
      starts.back().pausing = sender;
  }
  const bool is_fixed = fixes_shares_ && shape.routed().shares_links() &&
                        shape.routed().messages() >= fewest_messages_for_fixed_shares;
  if (is_fixed && !shape.with_fixed_shares)
    shape.with_fixed_shares.emplace(with_fixed_shares(shape.routed()));
  FastPath& fast_path = is_fixed ? *shape.with_fixed_shares : shape.fast_path;
  spare_event_messages_ += fast_path.event_messages();
  auto times = fast_path.run(starts, inputs);
  spare_event_messages_ -= fast_path.event_messages();
  if (!times) return nullptr;

  auto solo = std::make_shared<SoloRun>(SoloRun{.began = schedule.launch.startup});
  for (Participant who = 0; who < schedule.participants.size(); ++who)
    solo->ends.push_back(start_of(who) - last_join);
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    auto& [began, left, arrived] = (*times)[id];
    for (Duration* time : {&began, &left, &arrived}) *time -= last_join;
    const Connection& connection = schedule.connections[id];
    solo->ends[connection.from] = std::max(solo->ends[connection.from], left);
    solo->ends[connection.to] = std::max(solo->ends[connection.to], arrived);
    solo->began = std::min(solo->began, starts[id].time - last_join);
    solo->left = std::max(solo->left, left);
  }
  solo->ends.resize(schedule.ranks);
  solo->lasts = std::ranges::max(solo->ends);
  if (is_fixed) solo->error = on_clock(fixed_shares_error * Seconds{solo->lasts});
  // Each rank exchanges with every other, the slowest too.
  if (schedule.is_bundled) std::ranges::fill(solo->ends, solo->lasts);
  solo->connections = std::move(*times);
  return solo;
}

Duration overlap(const RoutedSchedule& routed, const SoloRun& before, const SoloRun& after,
                 Duration gap) {
  if (before.left - gap <= after.began) return {};
  std::vector<Duration> busy_until(routed.links.size(), Duration::min());
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    for (const Load& load : routed.loads[id])
      busy_until[load.link] = std::max(busy_until[load.link], before.connections[id].left);
  }
  Duration longest{};
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    Duration clear = before.connections[id].left;
    for (const Load& load : routed.loads[id]) clear = std::max(clear, busy_until[load.link]);
    longest = std::max(longest, clear - gap - after.connections[id].began);
  }
  return longest;
}

}  // namespace collsim
