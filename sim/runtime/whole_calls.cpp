#include "sim/runtime/whole_calls.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/stall.hpp"

namespace collsim {
namespace {

/// Max-min sharing among whole calls splits a link a little otherwise than among their messages.
constexpr double sharing_error = 0.1;
/// Of what a faster group would have gained, little lasts: the job soon waits for the slowest.
constexpr double lock_step_error = 0.15;
/// A flow's end is rounded to the clock.
constexpr Duration flow_rounding{4};
/// A call that has waited through more changes than this is taken to have met one.
constexpr int most_changes_looked_at = 8;

}  // namespace

WholeCalls::WholeCalls(const TrialContext& context, SoloRuns& solo_runs, Duration deadline,
                       Meter meter)
    : context_{context},
      solo_runs_{solo_runs},
      deadline_{deadline},
      meter_{meter.part(1 / std::max(context.plans.messages(), 1.0))},
      inexact_(context.folding.groups.count()) {
  Network& network = context.network;
  const std::vector<Path> traffic = network.route_traffic(context.draws, true);
  if (context.plans.all().size() == 1 && traffic.empty()) return;
  overlap_.emplace(network.cluster().links());
  for (const Path& path : traffic) {
    for (const auto [link, fraction] : path.loads)
      overlap_->occupy(link, path.top_rate * fraction / network.capacities()[link]);
  }
}

void WholeCalls::join(CollectiveCall& call) {
  if (call.absent > 0) return;
  if (spare_.empty()) {
    spare_.push_back(static_cast<std::uint32_t>(running_.size()));
    running_.emplace_back();
  }
  running_[spare_.back()].call = &call;
  context_.engine.set_alarm(spare_.back(), call.last_join);
  spare_.pop_back();
  calls_ += context_.folding.groups.sizes[call.group];
}

void WholeCalls::start(std::uint32_t id) {
  Running& running = running_[id];
  CollectiveCall& call = *running.call;
  call.plan = context_.current(call.plan);
  const Plan& plan = context_.plans[call.plan];
  const Duration earliest = std::max(plan.from - plan.schedule().launch.startup, Duration{});
  running.joins.clear();
  for (Rank member = 0; member < call.member_slots.size(); ++member)
    running.joins.push_back(std::max(call.join_of(member), earliest));
  running.last_join = running.since = std::max(call.last_join, earliest);
  running.left = 1;
  running.shared = {};
  running.burstiness = 0;
  running.error = {};
  take_route(running, meter_.part(context_.plans.messages(call.plan) *
                                  context_.folding.groups.sizes[call.group]));
  running.bytes = running.route->shape->bytes;

  RouteUse& use = *running.use;
  const Duration began =
      running.solo ? running.last_join + running.solo->began : std::ranges::min(running.joins);
  running.is_touched = changed_since(running, began);
  if (running.solo && use.latest) {
    running.error += overlap(running.route->shape->routed(), *use.latest, *running.solo,
                             running.last_join - use.latest_join);
  }
  // Early members of a bundled call would have made room for the late ones.
  if (plan.schedule().is_bundled && running.solo)
    running.error +=
        std::min(running.last_join - std::ranges::min(running.joins), running.solo->lasts);
  use.latest = running.solo;
  use.latest_join = running.last_join;
  if (running.due <= context_.engine.now()) return finish(id);
  running.flow = context_.engine.start_flow(id, running.bytes, running.since);
}

/// From `since` on, the call goes as it would alone on the network as it is now.
void WholeCalls::take_route(Running& running, Meter meter) {
  const CollectiveCall& call = *running.call;
  const Network& network = context_.network;
  const Duration now = context_.engine.now();
  running.route = &solo_runs_.route(call.plan);
  running.use = &use_of(*running.route, call);
  const bool is_settled = running.left == 1 && network.next_change(now) == never;
  running.solo = solo_runs_.run(
      context_.plans[call.plan], *running.route->shape, running.joins,
      {.series = call.series, .deadline = is_settled ? deadline_ : never, .meter = meter});
  running.shares.clear();
  running.due = never;
  if (!running.solo) return;

  const Duration lasts = running.solo->lasts;
  running.due =
      extended(running.since, running.left == 1 ? lasts : on_clock(Seconds{lasts} * running.left));
  running.burstiness = std::max(running.burstiness, running.route->shape->burstiness(lasts));
  for (const auto& [link, copies, bytes, peak] : running.use->links) {
    // Some of the bytes may have gone before the last member joined.
    const double mean = bytes / Seconds{std::max(lasts, Duration{1})}.count() /
                        network.capacities()[link].bytes_per_second;
    running.shares.push_back({link, copies, std::min(mean, peak), peak});
  }
  const Duration began = running.left == 1 ? running.since + running.solo->began : now;
  if (overlap_) running.error += overlap_->begin(running.shares, call.plan, began, now, lasts);
}

/// `left` is how much of the whole call is still to do.
void WholeCalls::leave_route(Running& running, double left) {
  running.use->calls += std::exchange(running.left, left) - left;
  if (!running.solo) return;
  const Duration now = context_.engine.now();
  const Duration late = now + on_clock(Seconds{running.solo->lasts} * left) - running.due;
  const bool has_flowed = running.flow.has_value();
  if (has_flowed && late > flow_rounding + running.solo->lasts / 1'000'000'000)
    running.shared += late;
  if (!overlap_) return;
  const Duration end = has_flowed ? now : running.due;
  const Duration flight = left == 0 ? running.solo->lasts - running.solo->left : Duration{};
  running.error += overlap_->end(running.shares, running.call->plan, std::min(running.since, now),
                                 end - flight, now);
}

bool WholeCalls::changed_since(const Running& running, Duration from) {
  Network& network = context_.network;
  const Duration now = context_.engine.now();
  bool has_changed = false;
  int changes = 0;
  for (Duration next; !has_changed && (next = network.next_change(from)) <= now; from = next) {
    network.move_to(from);
    has_changed = ++changes > most_changes_looked_at ||
                  solo_runs_.route(running.call->plan).signature != running.route->signature;
  }
  if (changes > 0) network.move_to(now);
  return has_changed;
}

// Each link of a class carries an equal part of what the class of groups puts on them all.
void WholeCalls::add_loads(RouteUse& use, const PlanRoute& route, double groups) {
  const Classes& classes = context_.folding.links;
  const std::span<std::uint32_t> position_of = context_.network.scratch_by_link();  // from 1
  for (std::uint32_t position = 0; const FoldedLink& folded : use.links)
    position_of[folded.link] = ++position;
  for (std::size_t at = 0; at < route.links.size(); ++at) {
    const UsedLink& used = route.shape->routed().links[at];
    if (used.bytes == 0) continue;
    LinkId link = route.links[at];
    double copies = groups;
    if (classes.count() > 0) {
      copies /= classes.sizes[classes.class_of[link]];
      link = classes.first_member[classes.class_of[link]];
    }
    if (position_of[link] == 0) {
      use.links.push_back({link});
      position_of[link] = static_cast<std::uint32_t>(use.links.size());
    }
    FoldedLink& folded = use.links[position_of[link] - 1];
    folded.copies += copies;
    folded.bytes += copies * used.bytes;
    folded.peak += used.peak < used.capacity ? copies * (used.peak / used.capacity) : copies;
  }
  for (const FoldedLink& folded : use.links) position_of[folded.link] = 0;
}

WholeCalls::RouteUse& WholeCalls::use_of(const PlanRoute& route, const CollectiveCall& call) {
  if (route.number >= use_of_.size()) use_of_.resize(route.number + 1);
  RouteUse*& known = use_of_[route.number];
  if (known != nullptr) return *known;
  known = &uses_.emplace_back();
  if (const auto& lock_step = context_.folding.lock_step) {
    const std::uint32_t communication = context_.plans[call.plan].use.communication;
    for (const std::uint32_t group : lock_step->groups[call.group])
      add_loads(*known, solo_runs_.route(context_.plans.find(group, communication)), 1);
  } else {
    add_loads(*known, route, context_.folding.groups.sizes[call.group]);
  }
  return *known;
}

void WholeCalls::route_flow(std::uint32_t id, Path& path, double bytes_left) {
  Running& running = running_[id];
  const PlanRoute& route = solo_runs_.route(running.call->plan);
  if (&route != running.route &&
      (route.signature != running.route->signature || route.links != running.route->links)) {
    leave_route(running, std::min(running.left, bytes_left / running.bytes));
    // Near its end, the part that the change touches may well be over.
    if (running.left <= running.burstiness) running.burstiness = 1;
    running.is_touched = true;
    running.since = context_.engine.now();
    take_route(running, meter_.part(0));
  }
  path.loads.clear();
  path.top_rate = {running.solo
                       ? running.bytes / Seconds{std::max(running.solo->lasts, Duration{1})}.count()
                       : 0};
  for (const LinkShare& share : running.shares) {
    path.loads.push_back(
        {share.link, context_.network.capacities()[share.link] * share.mean / path.top_rate});
  }
}

/// The pauses that fell after the end of its run alone, while others held it back.
Duration WholeCalls::paused_while_held(const Running& running) const {
  Duration longest{};
  if (!context_.stragglers.any_pause() || running.shared == Duration{}) return longest;
  const Duration from = context_.engine.now() - running.shared;
  for (const VertexId gpu : context_.plans[running.call->plan].gpus()) {
    longest = std::max(
        longest, context_.stragglers.finish(gpu, from, running.shared) - context_.engine.now());
  }
  return longest;
}

void WholeCalls::finish(std::uint32_t id) {
  Running& running = running_[id];
  CollectiveCall& call = *running.call;
  leave_route(running, 0);
  const SoloRun& solo = *running.solo;
  const bool is_stretched = running.is_touched || running.shared > Duration{};
  const Duration paused = paused_while_held(running);
  const Duration took = is_stretched && running.flow
                            ? context_.engine.now() + paused - running.last_join
                            : solo.lasts;
  Seconds error = running.error + solo.error + sharing_error * running.shared + paused;
  if (const auto& lock_step = context_.folding.lock_step)
    error +=
        lock_step_error * (lock_step->spread[call.group] * Seconds{solo.lasts} + running.shared);
  if (running.is_touched) error += running.burstiness * Seconds{took} + Duration{1};
  if (is_stretched) error += std::min(solo.paused, running.is_touched ? took : running.shared);
  if (call.record != nullptr) {
    call.record->plan = call.plan;
    call.record->shared = running.shared;
  }

  slot_ends_.assign(call.joins.size(), {never, Duration::min()});
  for (Rank member = 0; member < solo.ends.size(); ++member) {
    Duration end = solo.ends[member];
    if (took != solo.lasts && end > Duration{})
      end = end == solo.lasts ? took : on_clock(took * (Seconds{end} / solo.lasts));
    Interval& ends = slot_ends_[call.member_slots[member]];
    ends = {std::min(ends.start, end), std::max(ends.end, end)};
  }
  const Duration last_join = running.last_join;
  running.call = nullptr;
  running.flow.reset();
  spare_.push_back(id);
  const std::uint32_t group = call.group;
  for (std::uint32_t slot = 0; slot < slot_ends_.size(); ++slot) {
    const auto [earliest, latest] = slot_ends_[slot];
    const Duration own_error = extended(on_clock(error), latest - earliest);
    if (own_error > Duration{}) inexact_[group] = true;
    context_.leave(call, slot, extended(last_join, latest), own_error);
  }
}

void WholeCalls::restart() {
  for (std::uint32_t id = 0; id < running_.size(); ++id) {
    Running& running = running_[id];
    if (!running.flow || context_.current(running.call->plan) == running.call->plan) continue;
    context_.engine.cancel_flow(*running.flow);
    leave_route(running, running.left);
    running.flow.reset();
    start(id);
  }
}

void WholeCalls::report_cut_off() const {
  Path path;
  for (const Running& running : running_) {
    if (!running.flow) continue;
    const PlacedSchedule placed = context_.plans[running.call->plan].placed();
    for (ConnectionId id = 0; id < placed.schedule->connection_count(); ++id) {
      context_.network.route(path, placed, id, context_.draws);
      if (path.top_rate > Bandwidth{}) continue;
      throw cut_off(context_.network.cluster(), placed, id, context_.network.broken_link(path));
    }
  }
}

void WholeCalls::add_carried(std::vector<double>& carried) const {
  for (const RouteUse& use : uses_) {
    for (const FoldedLink& folded : use.links) carried[folded.link] += use.calls * folded.bytes;
  }
  const Classes& classes = context_.folding.links;
  for (LinkId link = 0; link < classes.class_of.size(); ++link)
    carried[link] = carried[classes.first_member[classes.class_of[link]]];
}

}  // namespace collsim
