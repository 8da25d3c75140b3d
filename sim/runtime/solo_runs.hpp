#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/fast_path/fast_path.hpp"
#include "sim/runtime/collective_call.hpp"

namespace collsim {

/// How a call goes when it has the network to itself. Times count from its last member's joining.
struct SoloRun {
  std::vector<Duration> ends;  // by member
  Duration began{};            // its first message
  Duration left{};             // its last
  Duration lasts{};
  Duration paused{};  // how much of that is down to pauses
  Duration error{};   // where its members were taken to join together, or its shares were fixed
  std::vector<ConnectionTimes> connections;
};

/// A schedule on routes of some lengths and rates. The calls of all plans that have it go alike.
struct CallShape {
  CallShape(RoutedSchedule whole, std::span<const ConnectionId> distinct);

  [[nodiscard]] const RoutedSchedule& routed() const { return fast_path.routed(); }
  /// The share of `lasts` for which its least busy connection is idle.
  [[nodiscard]] double burstiness(Duration lasts) const;

  FastPath fast_path;
  std::optional<FastPath> with_fixed_shares;
  std::span<const ConnectionId> distinct;
  double bytes = 1;  // of its largest connection
  Seconds least_busy = Seconds::max();
  /// By the members' times of joining.
  std::unordered_map<std::uint64_t, std::shared_ptr<const SoloRun>> runs;
};

/// A plan on the network in one state.
struct PlanRoute {
  CallShape* shape = nullptr;
  std::uint64_t signature = 0;  // of the shape
  std::vector<LinkId> links;    // in the order of the shape's
  std::size_t number = 0;
};

/// Simulates calls alone, but only once for each shape and pattern of joins. Calls whose messages
/// share links need events. Once those would pass `most_event_messages`, members that join within a
/// call's length of each other are taken to join with the last, and their mean lead is its error.
class SoloRuns {
 public:
  /// All must outlive it.
  SoloRuns(Network& network, const Plans& plans, const Stragglers& stragglers, const Draws& draws,
           double most_event_messages)
      : network_{network},
        plans_{plans},
        stragglers_{stragglers},
        draws_{draws},
        spare_event_messages_{most_event_messages},
        by_plan_(plans.all().size()) {}

  /// From now on, a large call whose messages share links gives each connection a fixed share.
  void fix_shares() { fixes_shares_ = true; }

  /// On the network as it is now.
  const PlanRoute& route(PlanId id);

  /// `joins` are by member. Null where a link that it needs is down.
  std::shared_ptr<const SoloRun> run(const Plan& plan, CallShape& shape,
                                     std::span<const Duration> joins, RunInputs inputs);
  /// The same, were no GPU to pause.
  std::shared_ptr<const SoloRun> run_unpaused(const Plan& plan, CallShape& shape,
                                              std::span<const Duration> joins,
                                              const RunInputs& inputs);

 private:
  std::span<const ConnectionId> distinct_connections(const Schedule& schedule);
  void probe(const Plan& plan, PlanRoute& found);
  std::uint64_t find_offsets(const Plan& plan, const CallShape& shape,
                             std::span<const Duration> joins);
  std::shared_ptr<const SoloRun> as_if_together(const Plan& plan, CallShape& shape,
                                                std::span<const Duration> joins,
                                                const RunInputs& inputs);
  std::shared_ptr<SoloRun> simulate(const Plan& plan, CallShape& shape, Duration last_join,
                                    const RunInputs& inputs);

  Network& network_;
  const Plans& plans_;
  const Stragglers& stragglers_;
  Draws draws_;
  double spare_event_messages_;
  bool fixes_shares_ = false;
  std::unordered_map<const Schedule*, std::vector<ConnectionId>> distinct_;
  std::unordered_map<std::uint64_t, CallShape> shapes_;
  std::deque<PlanRoute> routes_;
  /// With the network's state in which each was found.
  std::vector<boost::container::small_vector<std::pair<std::uint64_t, const PlanRoute*>, 1>>
      by_plan_;
  std::vector<Duration> offsets_;  // by member, from the last join
};

/// How long a call would meet the one before it, of the same shape, on a connection or a link that
/// can fill. `gap` lies between their last joins.
Duration overlap(const RoutedSchedule& routed, const SoloRun& before, const SoloRun& after,
                 Duration gap);

}  // namespace collsim
