#pragma once

#include <algorithm>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/engine/network.hpp"
#include "sim/engine/path.hpp"
#include "sim/engine/stragglers.hpp"
#include "sim/schedule/schedule.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// One connection, or several that are known to have the same times.
struct RoutedConnection {
  ChunkSequence sequence;
  Bandwidth top_rate;
  Duration latency{};
};

struct UsedLink {
  LinkId id = 0;  // in the cluster
  Bandwidth capacity;
  double bytes = 0;  // in one run
};

/// All that decides a schedule's times on a network that does not change.
struct RoutedSchedule {
  const Schedule* schedule = nullptr;  // for its layouts
  std::vector<RoutedConnection> connections;
  Jagged<Wait> waits;
  std::vector<UsedLink> links;
  Jagged<Load> loads;  // by position in `links`, and only on those that can be full
  Jagged<Noise> noise;

  [[nodiscard]] ConnectionId size() const { return static_cast<ConnectionId>(connections.size()); }
  [[nodiscard]] const ChunkLayout& chunk_layout(ConnectionId id) const {
    return schedule->chunk_layouts[connections[id].sequence.chunk_layout];
  }
  [[nodiscard]] std::int64_t messages(ConnectionId id) const {
    return chunk_layout(id).messages(connections[id].sequence);
  }
  [[nodiscard]] double messages() const {
    double total = 0;
    for (ConnectionId id = 0; id < size(); ++id) total += messages(id);
    return total;
  }
  [[nodiscard]] double bytes(ConnectionId id) const {
    return 1.0 * schedule->element_size.count *
           chunk_layout(id).total_wire_elements(connections[id].sequence);
  }
  [[nodiscard]] Duration mean_flight(ConnectionId id) const;
  [[nodiscard]] bool is_cut_off() const {
    return std::ranges::count(connections, Bandwidth{}, &RoutedConnection::top_rate) > 0;
  }
  [[nodiscard]] bool shares_links() const { return !loads.items().empty(); }
};

/// When a connection may send its first message.
struct ConnectionStart {
  static constexpr VertexId no_gpu = ~0U;

  Duration time{};
  VertexId pausing = no_gpu;  // its sender, if that may pause

  friend bool operator==(const ConnectionStart&, const ConnectionStart&) = default;
};

/// What differs between the runs of a routed schedule.
struct RunInputs {
  std::int64_t series = 0;    // tells its jitter from that of other runs
  Duration deadline = never;  // connections that outlast it may end at `too_long`
  const Stragglers* pauses = nullptr;
  /// Long stretches keep the pace of their first rounds, and so are no longer exact.
  bool extrapolates = false;
  Meter meter;
};

/// A connection's times in one run.
struct ConnectionTimes {
  Duration left{};  // of its last message
  Duration arrived{};
};

/// On the network as it is now.
RoutedSchedule route_schedule(Network& network, PlacedSchedule placed, const Draws& draws,
                              Meter meter);

/// Forgets the loads on links that their connections cannot fill even all together.
void drop_roomy_links(RoutedSchedule& routed);

/// The same without jitter: each flight takes its mean.
RoutedSchedule with_mean_delays(RoutedSchedule routed);

}  // namespace collsim
