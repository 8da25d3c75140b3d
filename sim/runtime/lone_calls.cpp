#include "sim/runtime/lone_calls.hpp"

#include <algorithm>

#include "sim/engine/unfinished.hpp"
#include "sim/fast_path/fast_path.hpp"

namespace collsim {
namespace {

/// Setting a connection up for the fast path costs about as much as this many events.
constexpr double fewest_messages_a_connection = 4;

class LoneCalls final : public CallTimer {
 public:
  LoneCalls(const TrialSetup& setup, const OnLeave& on_leave, RoutedSchedule routed)
      : CallTimer{setup, on_leave}, plan_{setup.plans[0]}, fast_path_{std::move(routed)} {}

  void join(CollectiveCall& call, Rank /*member*/) override {
    if (call.absent > 0) return;
    const Schedule& schedule = plan_.schedule();
    // Switches are there from the start.
    std::vector<Duration> ends(plan_.vertices.size(), std::ranges::min(call.joins));
    for (Rank member = 0; member < schedule.ranks; ++member)
      ends[member] = extended(call.joins[member], schedule.launch.startup);
    const auto times = fast_path_.run(
        starts_from(ends),
        {.series = call.series,
         .deadline = setup_.deadline,
         .pauses = setup_.stragglers.any_pause() ? &setup_.stragglers : nullptr,
         .meter = setup_.meter.part(setup_.plans.messages(0) / setup_.plans.messages())});
    if (!times) throw Unfinished{"deadlock: the messages of the collective wait for each other"};
    ++calls_;
    for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
      const Connection& connection = schedule.connections[id];
      ends[connection.from] = std::max(ends[connection.from], (*times)[id].left);
      ends[connection.to] = std::max(ends[connection.to], (*times)[id].arrived);
    }
    for (Rank member = 0; member < schedule.ranks; ++member)
      leave(call, member, ends[member], schedule.launch);
  }

  bool run() override { return true; }
  void report_stall() const override {}

  [[nodiscard]] std::vector<double> carried() const override {
    std::vector<double> bytes(setup_.network.cluster().links());
    for (const UsedLink& link : fast_path_.routed().links) bytes[link.id] = link.bytes * calls_;
    return bytes;
  }

 private:
  /// `ready` is by participant.
  [[nodiscard]] std::vector<ConnectionStart> starts_from(std::span<const Duration> ready) const {
    std::vector<ConnectionStart> starts;
    starts.reserve(plan_.schedule().connections.size());
    for (const Connection& connection : plan_.schedule().connections) {
      starts.push_back({std::max(ready[connection.from], ready[connection.to])});
      const VertexId sender = plan_.vertices[connection.from];
      if (setup_.stragglers.next_stop(sender, starts.back().time) != never)
        starts.back().pausing = sender;
    }
    return starts;
  }

  const Plan& plan_;
  FastPath fast_path_;
  std::int64_t calls_ = 0;
};

}  // namespace

std::unique_ptr<CallTimer> lone_calls(const TrialSetup& setup, const OnLeave& on_leave) {
  const Plans& plans = setup.plans;
  Network& network = setup.network;
  if (plans.all().size() != 1 || network.next_change(Duration{}) != never ||
      network.has_traffic() || network.cluster().reduce_bandwidth != unlimited ||
      plans.messages() <= fewest_messages_a_connection * plans[0].schedule().connection_count())
    return nullptr;
  RoutedSchedule routed = route_schedule(network, plans[0].placed(), setup.draws, setup.meter);
  // Some ranks begin the next call while others still send, so calls in a row can meet on a link.
  const bool may_meet = plans.messages() > plans.messages(0) && routed.shares_links();
  if (may_meet || routed.is_cut_off()) return nullptr;
  return std::make_unique<LoneCalls>(setup, on_leave, std::move(routed));
}

}  // namespace collsim
