#include <algorithm>
#include <utility>

#include "sim/engine/event_queue.hpp"
#include "sim/engine/max_min_solver.hpp"
#include "sim/engine/stall.hpp"
#include "sim/steps/solo_runs.hpp"

namespace collsim {
namespace {

class FlowCourier : public Courier {
 public:
  explicit FlowCourier(const CourierSetting& setting)
      : setting_{setting},
        network_{setting.network},
        solo_runs_{setting_},
        solver_{setting.network.capacities()},
        next_change_{setting.network.next_change(now_)},
        carried_(setting.network.cluster().links()) {
    double meetings = 0;
    for (const Plan& plan : setting.plans.all()) meetings += plan.uses;
    meetings_ = {setting.meter, meetings};
    start_traffic();
  }

  void join(Meeting& meeting, Rank /*member*/) override {
    if (meeting.absent > 0) return;
    const FlowId id = take_flow();
    flows_[id] = {.meeting = &meeting};
    queue_.set(id, std::max(meeting.last_join, now_));
  }

  bool run(const OnDone& on_done, Duration deadline) override {
    for (std::int64_t idle_changes = 0; idle_changes < most_idle_changes;) {
      const bool idle = queue_.next_time() == never;
      if (idle && under_way_ == 0) break;
      idle_changes = idle ? idle_changes + 1 : 0;
      const Duration next =
          idle ? network_.next_outage_change(now_)
               : std::min(queue_.next_time(), under_way_ > 0 ? next_change_ : never);
      if (next == never) break;
      if (next > deadline) return false;
      if (next > longest_run) throw lasts_too_long();
      now_ = next;
      advance(on_done);
    }
    if (under_way_ > 0) report_cut();
    meetings_.tell();
    return true;
  }

  [[nodiscard]] std::vector<double> carried() const override { return carried_; }

 private:
  struct MeetingFlow {
    Meeting* meeting = nullptr;  // none for traffic, and for a spare
    bool under_way = false;
    std::shared_ptr<const SoloRun> solo;  // none while it is cut off
    double left = 1;                      // of the whole
    double counted = 1;                   // what was left when its bytes were last counted
    double speed = 0;                     // against being alone
    Duration since{};
  };

  void advance(const OnDone& on_done) {
    // What ends as a link fails has ended, and what begins then meets the failure.
    starting_.clear();
    while (queue_.next_time() == now_) {
      const FlowId id = queue_.pop();
      if (flows_[id].under_way) {
        finish(id, on_done);
      } else {
        starting_.push_back(id);
      }
    }
    if (next_change_ <= now_) change_network();
    for (const FlowId id : starting_) {
      flows_[id].under_way = true;
      ++under_way_;
      start(id, flows_[id].meeting->last_join);
    }
    for (const FlowId id : solver_.settle()) retime(id);
  }

  FlowId take_flow() {
    if (spare_.empty()) {
      flows_.emplace_back();
      return static_cast<FlowId>(flows_.size() - 1);
    }
    const FlowId id = spare_.back();
    spare_.pop_back();
    return id;
  }

  /// A meeting of members that left another early may have begun before now, and undisturbed.
  void start(FlowId id, Duration since) {
    MeetingFlow& flow = flows_[id];
    flow.solo = solo_runs_.of(*flow.meeting);
    flow.since = since;
    flow.speed = 1;
    if (flow.solo) {
      solver_.start(id, flow.solo->loads, flow.solo->rate);
    } else {
      queue_.set(id, never);
    }
  }

  void catch_up(MeetingFlow& flow) const {
    const Duration passed = now_ - std::exchange(flow.since, now_);
    if (passed == Duration{}) return;
    const double whole = std::max(flow.solo->lasts, Duration{1}).count();
    flow.left = std::max(0.0, flow.left - flow.speed * passed.count() / whole);
  }

  void retime(FlowId id) {
    MeetingFlow& flow = flows_[id];
    if (!flow.under_way) return;
    catch_up(flow);
    flow.speed = solver_.rate(id) / flow.solo->rate;
    queue_.set(id, extended(now_, on_clock(flow.solo->lasts * (flow.left / flow.speed))));
  }

  void stop(FlowId id) {
    MeetingFlow& flow = flows_[id];
    solver_.stop(id);
    const double bytes = (std::exchange(flow.counted, flow.left) - flow.left) * flow.solo->bytes;
    for (const auto [link, weight] : flow.solo->loads) carried_[link] += bytes * weight;
  }

  void finish(FlowId id, const OnDone& on_done) {
    flows_[id].left = 0;
    stop(id);
    const MeetingFlow flow = std::exchange(flows_[id], {});
    spare_.push_back(id);
    --under_way_;
    meetings_.count(1);
    const Duration last_join = flow.meeting->last_join;
    const Duration took = now_ - last_join;
    const Duration alone = flow.solo->lasts;
    for (Rank member = 0; member < flow.solo->ends.size(); ++member) {
      Duration end = flow.solo->ends[member];
      if (end == alone) {
        end = took;
      } else if (end > Duration{}) {
        end = on_clock(took * (1.0 * end.count() / alone.count()));
      }
      on_done(*flow.meeting, member, last_join + end);
    }
  }

  void start_traffic() {
    for (const Path& path : network_.route_traffic(setting_.draws)) {
      solver_.start(traffic_.emplace_back(take_flow()), path.load_span(), path.top_rate);
    }
  }

  void change_network() {
    for (const FlowId id : std::exchange(traffic_, {})) {
      solver_.stop(id);
      spare_.push_back(id);
    }
    for (FlowId id = 0; id < flows_.size(); ++id) {
      if (!flows_[id].solo) continue;
      catch_up(flows_[id]);
      stop(id);
    }
    network_.move_to(now_);
    next_change_ = network_.next_change(now_);
    for (FlowId id = 0; id < flows_.size(); ++id) {
      if (flows_[id].under_way) start(id, now_);
    }
    start_traffic();
  }

  [[noreturn]] void report_cut() const {
    const auto stuck = std::ranges::find_if(flows_, &MeetingFlow::under_way);
    const Schedule& schedule = setting_.plans.all()[stuck->meeting->plan].schedule;
    Path path;
    for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
      network_.route(path, schedule, id, setting_.draws);
      if (path.top_rate > Bandwidth{}) continue;
      throw cut_off(network_.cluster(), schedule, id, network_.broken_link(path));
    }
    throw lasts_too_long();
  }

  CourierSetting setting_;
  Network& network_;
  SoloRuns solo_runs_;
  MaxMinSolver solver_;
  Duration now_{};
  Duration next_change_;
  EventQueue queue_;  // when each flow starts, and then when it ends
  std::vector<MeetingFlow> flows_;
  std::vector<FlowId> spare_;
  std::vector<FlowId> starting_;
  std::vector<FlowId> traffic_;
  std::int64_t under_way_ = 0;
  StepCounter meetings_;
  std::vector<double> carried_;
};

}  // namespace

std::unique_ptr<Courier> flow_courier(const CourierSetting& setting) {
  return std::make_unique<FlowCourier>(setting);
}

}  // namespace collsim
