#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/back_pressure.hpp"
#include "sim/engine/faults.hpp"
#include "sim/engine/path.hpp"
#include "sim/engine/rates.hpp"
#include "sim/schedule/schedule.hpp"
#include "topologies/routing/router.hpp"

namespace collsim {

/// The links as they are at one moment, and the routes over them. One for each thread.
class Network {
 public:
  Network(const ReducedTopology& topology, std::vector<LinkFault> faults, Efficiency efficiency);

  [[nodiscard]] const Cluster& cluster() const { return topology_.cluster(); }
  [[nodiscard]] std::span<const LinkFault> faults() const { return faults_; }

  /// Slow GPUs lower the ceilings of the connections that they reduce.
  void start_trial(std::span<const RankFault> faults, std::span<const Traffic> traffic);
  /// From now on each message crosses these links as if it were alone.
  void unshare(std::span<const LinkId> links);
  void move_to(Duration time);
  /// As if the faults that come or go during the trial were not there.
  void move_to_calm();

  /// What shares the links out, with no flows yet. It follows their capacities.
  [[nodiscard]] std::unique_ptr<Rates> rates(const Duration& clock);
  /// Since they were last taken.
  PauseLog take_pauses() { return std::exchange(pauses_, {}); }

  /// What the faults that come or go touch.
  struct Unsteady {
    std::vector<bool> links;
    std::vector<bool> vertices;
    bool reroutes = false;  // so that any link may get the load of another
  };
  [[nodiscard]] Unsteady unsteady() const;

  /// When a link or a route next changes, or `never`.
  [[nodiscard]] Duration next_change(Duration after) const;
  /// When a link next goes down or returns, or routing learns of it.
  [[nodiscard]] Duration next_outage_change(Duration after) const;

  /// By link. Under adaptive routing only the links that stand for their bundles carry load.
  [[nodiscard]] std::span<const Bandwidth> capacities() const { return capacities_; }
  /// The most that one message gets.
  [[nodiscard]] Bandwidth capacity(LinkId link) const { return capacities_[link] / lanes_[link]; }
  /// Equal at moments when the same faults hold.
  [[nodiscard]] std::uint64_t state() const { return state_; }
  /// Zeros, which their user puts back. It spares work on a few links a table of them all.
  std::span<std::uint32_t> scratch_by_link() { return scratch_; }

  void route(Path& path, PlacedSchedule placed, ConnectionId id, const Draws& draws);
  [[nodiscard]] bool has_traffic() const { return !traffic_.empty(); }
  /// The paths of the background traffic that now flows, or of all that ever does.
  std::vector<Path> route_traffic(const Draws& draws, bool ever = false);
  /// A link of the path that is down.
  [[nodiscard]] LinkId broken_link(const Path& path) const;

 private:
  struct Delay {
    Duration latency{};
    const Sampler* jitter = nullptr;
  };

  void apply_faults(std::optional<Duration> time);
  const Sampler* sampler_for(const Distribution& jitter);
  [[nodiscard]] Bandwidth healthy_capacity(LinkId link) const;
  bool add_leg(const RouteRequest& request);
  void take_loads(Path& path, double wire_bytes_per_byte, std::size_t first_leg) const;

  void take_turns(Path& path, double bytes, std::optional<Bytes> window, double copies) const;
  void allow_for_loss(Path& path) const;

  const ReducedTopology& topology_;
  std::vector<LinkFault> faults_;
  Efficiency efficiency_;
  std::map<Distribution, Sampler> samplers_;
  std::vector<Delay> delays_;  // by cable
  std::vector<Bandwidth> capacities_;
  std::vector<float> lanes_;                       // by link: one, unless it is unshared
  std::multimap<LinkId, std::size_t> faults_now_;  // that hold, by link

  std::vector<RankFault> passing_slowdowns_;
  std::vector<double> lasting_slowdowns_;  // by vertex
  std::vector<double> slowdowns_now_;
  std::vector<Traffic> traffic_;
  Duration now_{};
  std::uint64_t state_ = 0;
  std::vector<std::uint32_t> scratch_;
  Router healthy_;
  std::map<DamageMap, Router> damaged_;
  Router* current_ = &healthy_;
  DamageMap known_;  // as far as routing has learnt
  Route route_;
  bool has_loss_ = false;
  PauseLog pauses_;
};

}  // namespace collsim
