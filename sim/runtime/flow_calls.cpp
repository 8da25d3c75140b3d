#include "sim/runtime/flow_calls.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/event_queue.hpp"
#include "sim/engine/progress.hpp"
#include "sim/runtime/call_legs.hpp"
#include "topologies/prefetch.hpp"

namespace collsim {
namespace {

class FlowCalls final : public CallTimer {
 public:
  FlowCalls(const TrialSetup& setup, OnLeave on_leave, CallRoutes& routes, const Rivalry& rivalry,
            const Folding& folding, Foresight foresight)
      : CallTimer{setup, std::move(on_leave)},
        network_{setup.network},
        legs_{setup, routes, rivalry, folding},
        foresight_{std::move(foresight)},
        groups_(folding.groups.count()),
        rates_{network_.rates(now_)},
        progress_{setup.meter, setup.plans.calls()} {
    change_network();
  }

  void join(CollectiveCall& call, std::uint32_t /*slot*/) override {
    if (call.absent > 0) return;
    Leg& leg = legs_.calm(call.plan);
    const Duration start = extended(call.last_join, leg.launch.startup);
    const Duration sent = extended(start, leg.sent);
    if (sent <= leg.alone_until || (leg.has_known_rivals && foresees_no_rival(leg, sent))) {
      ++leg.calls;
      return finish(call, leg, start, sent);
    }
    ++groups_[call.group].flows;
    const FlowId id = take_flow();
    // Those that came early to a staggered call have done part of it. Those that left one early
    // are told only at its end, so their next calls can lie in the past.
    const Duration began =
        leg.is_staggered ? extended(staggered_start(call, leg), leg.launch.startup) : start;
    const Duration due = std::max(start, now_);
    flows_[id] = {.call = &call, .calm = &leg, .began = began, .head_start = due - began};
    events_.set(id, due);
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
        prefetch_next();
        flows_[id].leg == nullptr ? begin(id) : end(id);
      }
      // A last byte that leaves as its link fails has left.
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

  [[nodiscard]] std::vector<double> carried() const override { return legs_.carried(); }

 private:
  struct CallFlow {
    CollectiveCall* call = nullptr;  // none for background traffic
    Leg* calm = nullptr;
    Duration began{};
    Duration head_start{};  // for which it is taken to have run alone; once begun, past its end
    Leg* leg = nullptr;     // none until it has begun
    bool is_flowing = false;
    double bytes_left = 0;
    Bandwidth rate;
    Duration since{};
    Seconds lost{};  // to other flows
  };

  struct GroupOutlook {
    Duration silent_until{};
    std::uint32_t flows = 0;  // that have begun or are about to
  };

  static Duration staggered_start(const CollectiveCall& call, const Leg& leg) {
    Duration start{};
    for (std::size_t slot = 0; slot < call.joins.size(); ++slot)
      start = std::max(start, call.joins[slot] - leg.stagger[slot].needed);
    return start;
  }

  bool foresees_no_rival(Leg& leg, Duration until) {
    if (!foresight_) return false;
    Duration first = never;
    for (const std::uint32_t rival : leg.rivals) {
      GroupOutlook& group = groups_[rival];
      if (group.flows > 0) return false;
      if (group.silent_until < until) group.silent_until = foresight_(rival);
      if (group.silent_until < until) return false;
      first = std::min(first, group.silent_until);
    }
    leg.alone_until = first;
    return true;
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

  void prefetch_next() const {
    if (events_.entries().empty()) return;
    const CallFlow& next = flows_[events_.entries().front().id];
    prefetch(next.call);
    prefetch(next.calm);
    for (const EventQueue::Entry& later :
         events_.entries().first(std::min<std::size_t>(events_.entries().size(), 5)))
      prefetch(&flows_[later.id]);
  }

  /// The network's changes are events only while a flow feels them.
  Duration next_time() {
    const Duration event = events_.next_time();
    if (network_.has_traffic() ? sending_ == 0 : exposed_ == 0) return event;
    if (stuck_ < sending_) return std::min(event, next_change_);
    // Every call under way is cut off, and only the end of an outage can free one.
    if (event == never && ++idle_changes_ > most_idle_changes) return never;
    return std::min(event, network_.next_outage_change(now_));
  }

  void begin(FlowId id) {
    CallFlow& flow = flows_[id];
    flow.leg = flow.calm;
    if (flow.leg->is_exposed) flow.call->plan = setup_.plans.in_force(flow.call->plan, now_);
    Leg& calm = legs_.calm(flow.call->plan);
    const Duration ahead = std::min(flow.head_start, calm.sent);
    const double done = Seconds{ahead} / std::max(calm.sent, Duration{1});
    flow.head_start -= ahead;
    calm.calls += done;
    flow.bytes_left = calm.bytes * (1 - done);
    take_leg(id);
  }

  void take_leg(FlowId id) {
    CallFlow& flow = flows_[id];
    if (flow.leg->is_exposed) flow.leg = &legs_.now(flow.call->plan);
    flow.leg->calls += flow.bytes_left / flow.leg->bytes;
    flow.since = now_;
    flow.rate = {};
    flow.is_flowing = flow.leg->sent != never;
    count(flow, 1);
    if (!flow.is_flowing) return events_.set(id, never);
    rates_->start(id, {flow.leg->loads.data(), flow.leg->loads.size()}, flow.leg->top_rate,
                  in_flight_of(flow));
  }

  [[nodiscard]] InFlight in_flight_of(const CallFlow& flow) const {
    if (!network_.cluster().lossless) return {};
    return {flow.leg->route->window, flow.leg->bytes / flow.leg->route->window, flow.leg->turns,
            setup_.plans[flow.call->plan].gpus()};
  }

  void leave_leg(FlowId id) {
    CallFlow& flow = flows_[id];
    flow.leg->calls -= flow.bytes_left / flow.leg->bytes;
    count(flow, -1);
    if (std::exchange(flow.is_flowing, false)) rates_->stop(id);
  }

  void count(const CallFlow& flow, int change) {
    sending_ += change;
    exposed_ += flow.leg->is_exposed ? change : 0;
    stuck_ += flow.is_flowing ? 0 : change;
  }

  void catch_up(CallFlow& flow) const {
    if (flow.since == now_ || !flow.is_flowing) return;
    const Seconds passed = now_ - std::exchange(flow.since, now_);
    flow.bytes_left = std::max(0.0, flow.bytes_left - flow.rate.bytes_per_second * passed.count());
    flow.lost += passed * std::max(0.0, 1 - flow.rate / flow.leg->top_rate);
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
    --groups_[flow.call->group].flows;
    idle_changes_ = 0;
    spare_flows_.push_back(id);
    flow.call->shared = on_clock(flow.lost);
    finish(*flow.call, *std::exchange(flow.leg, nullptr), flow.began, now_ - flow.head_start);
  }

  void finish(CollectiveCall& call, Leg& leg, Duration began, Duration sent) {
    progress_.count(leg.groups);
    sent = extended(sent, leg.pauses.delay(call, began, sent));
    Duration flight = leg.flight;
    if (leg.jitter != nullptr) flight += leg.jitter->draw(nth_draw(jitter_key_, call.series));
    const Duration end = extended(sent, std::max(flight, Duration{}));
    const auto slots = static_cast<std::uint32_t>(call.joins.size());
    for (std::uint32_t slot = 0; slot < slots; ++slot) {
      const Duration together = leg.receives[slot] ? end : sent;
      leave(call, slot, leg.is_staggered ? end - leg.stagger[slot].spared : together, leg.launch);
    }
  }

  /// Exposed calls take new routes, or start again where their plan has been replaced.
  void change_network() {
    std::vector<FlowId> moved;
    for (FlowId id = 0; id < flows_.size() && exposed_ > 0; ++id) {
      if (flows_[id].leg == nullptr || !flows_[id].leg->is_exposed) continue;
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
    for (const FlowId id : moved)
      setup_.plans[flows_[id].call->plan].until > now_ ? take_leg(id) : begin(id);
    for (const Path& path : network_.route_traffic(setup_.draws))
      rates_->start(traffic_.emplace_back(take_flow()), path.load_span(), path.top_rate,
                    path.in_flight());
  }

  Network& network_;
  CallLegs legs_;
  Foresight foresight_;
  std::vector<GroupOutlook> groups_;  // by class
  std::unique_ptr<Rates> rates_;
  StepCounter progress_;
  std::uint64_t jitter_key_ = setup_.draws.of(Drawn::link_jitter);

  Duration now_{};
  Duration next_change_{};
  std::int64_t idle_changes_ = 0;
  EventQueue events_;  // when each flow begins, and then when it ends
  std::vector<CallFlow> flows_;
  std::vector<FlowId> spare_flows_;
  std::vector<FlowId> traffic_;
  std::int64_t sending_ = 0;
  std::int64_t exposed_ = 0;  // of those, as are the stuck
  std::int64_t stuck_ = 0;
};

}  // namespace

std::unique_ptr<CallTimer> flow_calls(const TrialSetup& setup, OnLeave on_leave, CallRoutes& routes,
                                      const Rivalry& rivalry, const Folding& folding,
                                      Foresight foresight) {
  return std::make_unique<FlowCalls>(setup, std::move(on_leave), routes, rivalry, folding,
                                     std::move(foresight));
}

}  // namespace collsim
