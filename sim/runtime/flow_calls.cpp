#include "sim/runtime/flow_calls.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/event_queue.hpp"
#include "sim/engine/stall.hpp"
#include "sim/runtime/call_pauses.hpp"

namespace collsim {
namespace {

class FlowCalls final : public CallTimer {
 public:
  FlowCalls(const TrialSetup& setup, OnLeave on_leave, CallRoutes& routes,
            const std::vector<bool>& contested, const Folding& folding)
      : CallTimer{setup, std::move(on_leave)},
        network_{setup.network},
        routes_{routes},
        contested_{contested},
        folding_{folding},
        rates_{network_.rates()},
        plans_(setup.plans.all().size()),
        progress_{setup.meter, setup.plans.calls()} {
    change_network();
  }

  void join(CollectiveCall& call, std::uint32_t /*slot*/) override {
    if (call.absent > 0) return;
    const PlanFacts& plan = facts_of(call);
    const Duration start = extended(call.last_join, plan.launch.startup);
    if (plan.is_private) {
      ++plan.calm->calls;
      return finish(call, *plan.calm->profile, start, extended(start, plan.calm->profile->sent));
    }
    const FlowId id = take_flow();
    flows_[id] = {.call = &call, .began = start};
    events_.set(id, start);
  }

  bool run() override {
    for (Duration next; (next = next_time()) != never;) {
      if (next > setup_.deadline) return false;
      if (next > longest_run) throw lasts_too_long();
      progress_.check();
      now_ = next;
      if (next_change_ < now_) change_network();
      while (events_.next_time() <= now_) {
        const FlowId id = events_.pop();
        flows_[id].leg == nullptr ? begin(id) : end(id);
      }
      if (next_change_ == now_) change_network();
      for (const FlowId id : rates_->settle()) {
        if (flows_[id].is_flowing) retime(id);
      }
    }
    progress_.tell();
    return true;
  }

  void report_stall() const override {
    Path path;
    for (const CallFlow& flow : flows_) {
      if (flow.leg == nullptr) continue;
      const PlacedSchedule placed = setup_.plans[flow.call->plan].placed();
      for (ConnectionId id = 0; id < placed.schedule->connection_count(); ++id) {
        network_.route(path, placed, id, setup_.draws);
        if (path.top_rate == Bandwidth{})
          throw cut_off(network_.cluster(), placed, id, network_.broken_link(path));
      }
    }
  }

  // Where groups are folded, no plan is exposed, and each makes all the calls that it has.
  [[nodiscard]] std::vector<double> carried() const override {
    std::vector<double> carried(network_.cluster().links());
    const auto add = [&](const PlanRoute& route, double calls) {
      route.each_load([&](LinkId link, double bytes) { carried[link] += calls * bytes; });
    };
    for (const auto& [route, leg] : legs_) add(*route, leg.calls);
    for (PlanId id = 0; id < setup_.plans.initial().size(); ++id) {
      const Roster::Use& use = setup_.plans[id].use;
      if (!folding_.groups.is_first(use.group))
        add(routes_.calm(id), 1.0 * use.calls * setup_.plans.workload().iterations);
    }
    return carried;
  }

 private:
  /// A route as the sharing sees it.
  struct Leg {
    const CallProfile* profile = nullptr;
    std::vector<Load> loads;  // on contested links, for a byte of its largest connection
    Bandwidth top_rate;
    double calls = 0;  // so far, with parts of those that changed their route
  };

  struct PlanFacts {
    Leg* calm = nullptr;  // none before its first call
    bool is_exposed = false;
    bool is_private = false;  // nothing can hold its calls up, so they need no events
    Launch launch;
    std::vector<bool> receives;  // by slot
    CallPauses pauses;
  };

  struct CallFlow {
    CollectiveCall* call = nullptr;  // none for background traffic
    Duration began{};
    Leg* leg = nullptr;  // none until it has begun
    bool is_flowing = false;
    double bytes_left = 0;
    double bytes_before_leg = 0;
    Bandwidth rate;
    Duration since{};
    Seconds lost{};  // to other flows
  };

  const PlanFacts& facts_of(const CollectiveCall& call) {
    PlanFacts& facts = plans_[call.plan];
    if (facts.calm != nullptr) return facts;
    const Plan& plan = setup_.plans[call.plan];
    facts.calm = &leg_of(routes_.calm(call.plan), call.group);
    facts.is_exposed = routes_.is_exposed(call.plan);
    facts.is_private =
        !facts.is_exposed && facts.calm->loads.empty() && facts.calm->profile->sent != never;
    facts.launch = plan.schedule().launch;
    facts.receives.resize(call.joins.size());
    for (Rank member = 0; member < call.member_slots.size(); ++member)
      facts.receives[call.member_slots[member]] = setup_.plans.receives(call.plan)[member];
    if (setup_.stragglers.any_pause()) {
      const auto [reach, is_new] = reaches_.try_emplace(&plan.schedule());
      if (is_new) reach->second = CallPauses::reach_of(plan.schedule());
      facts.pauses = {setup_.stragglers, plan.placed(), reach->second};
    }
    return facts;
  }

  // Each link of a class carries an equal part of what the class of groups puts on them all.
  Leg& leg_of(const PlanRoute& route, std::uint32_t group) {
    const auto [entry, is_new] = legs_.try_emplace(&route, Leg{route.profile});
    Leg& leg = entry->second;
    if (!is_new) return leg;
    const Classes& classes = folding_.links;
    const std::span<std::uint32_t> position_of = network_.scratch_by_link();  // from 1
    route.each_load([&](LinkId link, double bytes) {
      if (!contested_[link]) return;
      if (classes.count() > 0) {
        bytes *= 1.0 * folding_.groups.sizes[group] / classes.sizes[classes.class_of[link]];
        link = classes.first_member[classes.class_of[link]];
      }
      if (position_of[link] == 0) {
        leg.loads.push_back({link, 0});
        position_of[link] = static_cast<std::uint32_t>(leg.loads.size());
      }
      leg.loads[position_of[link] - 1].fraction += bytes / leg.profile->bytes;
    });
    for (const Load& load : leg.loads) position_of[load.link] = 0;
    leg.top_rate = leg.profile->rate();
    return leg;
  }

  FlowId take_flow() {
    if (spare_flows_.empty()) {
      flows_.emplace_back();
      return static_cast<FlowId>(flows_.size() - 1);
    }
    const FlowId id = spare_flows_.back();
    spare_flows_.pop_back();
    return id;
  }

  /// The network's changes are events only while a flow feels them.
  Duration next_time() {
    const Duration event = events_.next_time();
    if (network_.has_traffic() ? sending_ == 0 : exposed_sending_ == 0) return event;
    if (stuck_ < sending_) return std::min(event, next_change_);
    // Every call under way is cut off, and only the end of an outage can free one.
    if (event == never && ++idle_changes_ > most_idle_changes) return never;
    return std::min(event, network_.next_outage_change(now_));
  }

  void begin(FlowId id) {
    CallFlow& flow = flows_[id];
    flow.call->plan = setup_.plans.in_force(flow.call->plan, now_);
    ++sending_;
    exposed_sending_ += facts_of(*flow.call).is_exposed ? 1 : 0;
    flow.bytes_left = plans_[flow.call->plan].calm->profile->bytes;
    take_leg(id);
  }

  void take_leg(FlowId id) {
    CallFlow& flow = flows_[id];
    const PlanFacts& plan = plans_[flow.call->plan];
    flow.leg =
        plan.is_exposed ? &leg_of(routes_.now(flow.call->plan), flow.call->group) : plan.calm;
    flow.bytes_before_leg = flow.bytes_left;
    flow.since = now_;
    flow.rate = {};
    flow.is_flowing = flow.leg->top_rate > Bandwidth{};
    if (flow.is_flowing) {
      rates_->start(id, flow.leg->loads, flow.leg->top_rate);
    } else {
      ++stuck_;
      events_.set(id, never);
    }
  }

  void leave_leg(FlowId id) {
    CallFlow& flow = flows_[id];
    flow.leg->calls += (flow.bytes_before_leg - flow.bytes_left) / flow.leg->profile->bytes;
    if (std::exchange(flow.is_flowing, false)) {
      rates_->stop(id);
    } else {
      --stuck_;
    }
  }

  void catch_up(CallFlow& flow) const {
    const Seconds passed = now_ - std::exchange(flow.since, now_);
    if (!flow.is_flowing) return;
    flow.bytes_left = std::max(0.0, flow.bytes_left - flow.rate.bytes_per_second * passed.count());
    flow.lost += passed * (1 - flow.rate / flow.leg->top_rate);
  }

  void retime(FlowId id) {
    CallFlow& flow = flows_[id];
    const Bandwidth rate = rates_->rate(id);
    if (rate == flow.rate) return;
    catch_up(flow);
    flow.rate = rate;
    events_.set(id, now_ + on_clock(Seconds{flow.bytes_left / rate.bytes_per_second}));
  }

  void end(FlowId id) {
    CallFlow& flow = flows_[id];
    catch_up(flow);
    flow.bytes_left = 0;
    leave_leg(id);
    --sending_;
    exposed_sending_ -= plans_[flow.call->plan].is_exposed ? 1 : 0;
    idle_changes_ = 0;
    const CallFlow ended = std::exchange(flow, {});
    spare_flows_.push_back(id);
    ended.call->shared = on_clock(ended.lost);
    finish(*ended.call, *ended.leg->profile, ended.began, now_);
  }

  void finish(CollectiveCall& call, const CallProfile& profile, Duration began, Duration sent) {
    const PlanFacts& plan = plans_[call.plan];
    progress_.count(folding_.groups.sizes[call.group]);
    sent = extended(sent, plan.pauses.delay(began, sent));
    Duration flight = profile.lasts - profile.sent;
    if (profile.jitter != nullptr)
      flight += profile.jitter->draw(setup_.draws.of(Drawn::link_jitter, call.series));
    const Duration end = extended(sent, std::max(flight, Duration{}));
    const auto slots = static_cast<std::uint32_t>(call.joins.size());
    for (std::uint32_t slot = 0; slot < slots; ++slot)
      leave(call, slot, plan.receives[slot] ? end : sent, plan.launch);
  }

  /// Exposed calls take new routes, or start again where their plan has been replaced.
  void change_network() {
    std::vector<FlowId> moved;
    for (FlowId id = 0; id < flows_.size() && exposed_sending_ > 0; ++id) {
      if (flows_[id].leg == nullptr || !plans_[flows_[id].call->plan].is_exposed) continue;
      catch_up(flows_[id]);
      leave_leg(id);
      moved.push_back(id);
    }
    for (const FlowId id : std::exchange(traffic_, {})) {
      rates_->stop(id);
      spare_flows_.push_back(id);
    }
    network_.move_to(now_);
    next_change_ = network_.next_change(now_);
    for (const FlowId id : moved) {
      if (setup_.plans[flows_[id].call->plan].until > now_) {
        take_leg(id);
        continue;
      }
      --sending_;
      --exposed_sending_;
      begin(id);
    }
    for (const Path& path : network_.route_traffic(setup_.draws))
      rates_->start(traffic_.emplace_back(take_flow()), path.load_span(), path.top_rate);
  }

  Network& network_;
  CallRoutes& routes_;
  const std::vector<bool>& contested_;
  const Folding& folding_;
  std::unique_ptr<Rates> rates_;
  std::vector<PlanFacts> plans_;
  std::unordered_map<const PlanRoute*, Leg> legs_;
  std::unordered_map<const Schedule*, double> reaches_;
  StepCounter progress_;

  Duration now_{};
  Duration next_change_{};
  std::int64_t idle_changes_ = 0;
  EventQueue events_;  // when each flow begins, and then when it ends
  std::vector<CallFlow> flows_;
  std::vector<FlowId> spare_flows_;
  std::vector<FlowId> traffic_;
  std::int64_t sending_ = 0;
  std::int64_t exposed_sending_ = 0;
  std::int64_t stuck_ = 0;  // of those that are sending
};

}  // namespace

std::unique_ptr<CallTimer> flow_calls(const TrialSetup& setup, OnLeave on_leave, CallRoutes& routes,
                                      const std::vector<bool>& contested, const Folding& folding) {
  return std::make_unique<FlowCalls>(setup, std::move(on_leave), routes, contested, folding);
}

}  // namespace collsim
