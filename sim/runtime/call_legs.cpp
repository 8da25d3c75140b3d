#include "sim/runtime/call_legs.hpp"

#include <algorithm>

namespace collsim {

CallLegs::CallLegs(const TrialSetup& setup, CallRoutes& routes, const Rivalry& rivalry,
                   const Folding& folding)
    : setup_{setup},
      routes_{routes},
      rivalry_{rivalry},
      folding_{folding},
      calm_(setup.plans.all().size()) {}

Leg& CallLegs::now(PlanId id) {
  const PlanRoute& route = routes_.now(id);
  Leg*& known = exposed_[&route];
  if (known == nullptr) known = &add(id, route);
  return *known;
}

Leg& CallLegs::add(PlanId id, const PlanRoute& route) {
  const Plan& plan = setup_.plans[id];
  const CallProfile& profile = *route.profile;
  const std::uint32_t group = folding_.groups.class_of[plan.use.group];
  Leg& leg = legs_.emplace_back(Leg{.launch = plan.schedule().launch,
                                    .sent = profile.sent,
                                    .flight = profile.lasts - profile.sent,
                                    .bytes = profile.bytes,
                                    .top_rate = profile.rate(),
                                    .jitter = profile.jitter,
                                    .groups = folding_.groups.sizes[group],
                                    .is_exposed = routes_.is_exposed(id),
                                    .is_staggered = !profile.stagger.empty(),
                                    .route = &route});
  leg.receives.resize(folding_.slot_ranks[group].size());
  if (leg.is_staggered) leg.stagger.resize(leg.receives.size());
  for (Rank member = 0; const std::uint32_t slot : folding_.member_slots[group]) {
    if (leg.is_staggered) leg.stagger[slot] = profile.stagger[member];
    leg.receives[slot] = setup_.plans.receives(id)[member++];
  }
  if (setup_.stragglers.any_pause()) {
    const auto waves =
        waves_.try_emplace(&plan.schedule(), plan.schedule(), setup_.stragglers, setup_.meter)
            .first;
    leg.pauses = {setup_.stragglers, plan.placed(), waves->second};
  }
  add_loads(leg);
  if (!leg.is_exposed && !leg.is_staggered && leg.sent != never) add_rivals(leg, id);
  return leg;
}

void CallLegs::add_rivals(Leg& leg, PlanId id) const {
  // Asking after more costs as much as being a flow.
  constexpr std::size_t most_rivals = 32;
  if (leg.loads.empty()) leg.alone_until = never;
  auto rivals = rivalry_.rivals_of(id, most_rivals);
  if (!rivals) return;
  for (std::uint32_t& group : *rivals) group = folding_.groups.class_of[group];
  // A rival of its own class runs whenever it does.
  const std::uint32_t own = folding_.groups.class_of[setup_.plans[id].use.group];
  leg.has_known_rivals = std::ranges::count(*rivals, own) == 0;
  leg.rivals = std::move(*rivals);
}

// Each link of a class carries an equal part of what the class of groups puts on them all.
void CallLegs::add_loads(Leg& leg) const {
  const Classes& classes = folding_.links;
  const std::span<std::uint32_t> position_of = setup_.network.scratch_by_link();  // from 1
  leg.route->each_load([&](LinkId link, double bytes) {
    if (!rivalry_.is_contested(link)) return;
    if (classes.count() > 0) {
      bytes *= 1.0 * leg.groups / classes.sizes[classes.class_of[link]];
      link = classes.first_member[classes.class_of[link]];
    }
    if (position_of[link] == 0) {
      leg.loads.push_back({link, 0});
      position_of[link] = static_cast<std::uint32_t>(leg.loads.size());
    }
    leg.loads[position_of[link] - 1].fraction += bytes / leg.bytes;
  });
  for (Turn turn : leg.route->turns) {
    for (const auto& [link, bytes] :
         {std::pair{&turn.in, &turn.at_input}, {&turn.out, &turn.at_port}}) {
      if (classes.count() == 0) break;
      *bytes *= 1.0 * leg.groups / classes.sizes[classes.class_of[*link]];
      *link = classes.first_member[classes.class_of[*link]];
    }
    if (position_of[turn.in] > 0 && position_of[turn.out] > 0) leg.turns.push_back(turn);
  }
  merge_turns(leg.turns);
  for (const Load& load : leg.loads) position_of[load.link] = 0;
}

// Where groups are folded, no plan is exposed, and each makes all the calls that it has.
std::vector<double> CallLegs::carried() const {
  std::vector<double> carried(setup_.network.cluster().links());
  const auto add = [&](const PlanRoute& route, double calls) {
    route.each_load([&](LinkId link, double bytes) { carried[link] += calls * bytes; });
  };
  for (const Leg& leg : legs_) add(*leg.route, leg.calls);
  for (PlanId id = 0; id < setup_.plans.initial().size(); ++id) {
    const Roster::Use& use = setup_.plans[id].use;
    if (!folding_.groups.is_first(use.group))
      add(routes_.calm(id), 1.0 * use.calls * setup_.plans.workload().iterations);
  }
  return carried;
}

}  // namespace collsim
