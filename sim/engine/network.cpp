#include "sim/engine/network.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "sim/engine/max_min_solver.hpp"

namespace collsim {
namespace {

/// Periodic faults come back to a few states; a long row of different ones must not pile up.
constexpr std::size_t most_routers = 16;

/// When routing knows of a fault: an outage only after its `reroute_delay`.
Window known_window(const LinkFault& fault) {
  Window window = fault.window;
  if (fault.share > 0) return window;
  if (fault.reroute_delay >= window.duration) return {.start = never};
  window.start += fault.reroute_delay;
  if (window.duration != never) window.duration -= fault.reroute_delay;
  return window;
}

Duration edge_of(const LinkFault& fault, Duration after) {
  return std::min(fault.window.edge_after(after), known_window(fault).edge_after(after));
}

bool passes(const LinkFault& fault) { return edge_of(fault, Duration{}) != never; }

}  // namespace

Network::Network(const ReducedTopology& topology, std::vector<LinkFault> faults,
                 Efficiency efficiency)
    : topology_{topology}, faults_{std::move(faults)}, efficiency_{efficiency}, healthy_{topology} {
  for (const Cable& cable : cluster().cables) {
    delays_.push_back({cable.spec.latency, sampler_for(cable.spec.jitter)});
  }
  lanes_.assign(cluster().links(), 1);
  for (LinkId link = 0; link < cluster().links(); ++link) {
    capacities_.push_back(healthy_capacity(link));
  }
  scratch_.resize(cluster().links());
  for (const LinkFault& fault : faults_) sampler_for(fault.jitter);
  has_loss_ =
      std::ranges::any_of(faults_, [](const LinkFault& fault) { return fault.loss > 0; }) ||
      std::ranges::any_of(cluster().cables, [](const Cable& cable) { return cable.spec.loss > 0; });
  start_trial({}, {});
}

const Sampler* Network::sampler_for(const Distribution& jitter) {
  return jitter.is_zero() ? nullptr : &samplers_.try_emplace(jitter, jitter).first->second;
}

Bandwidth Network::healthy_capacity(LinkId link) const {
  const Cable& cable = cluster().cable_of(link);
  return cable.spec.bandwidth * lanes_[link] *
         (cable.medium == Medium::nvlink ? efficiency_.nvlink : efficiency_.network);
}

void Network::unshare(std::span<const LinkId> links) {
  constexpr float more_than_any_need = 1U << 30U;
  for (const LinkId link : links) {
    capacities_[link] = capacities_[link] * (more_than_any_need / lanes_[link]);
    lanes_[link] = more_than_any_need;
  }
}

void Network::start_trial(std::span<const RankFault> faults, std::span<const Traffic> traffic) {
  passing_slowdowns_.clear();
  lasting_slowdowns_.assign(cluster().vertices.size(), 1);
  for (const RankFault& fault : faults) {
    if (fault.slowdown == 1) continue;
    if (fault.window.edge_after(Duration{}) != never) {
      passing_slowdowns_.push_back(fault);
    } else if (fault.window.holds_at(Duration{})) {
      for (const VertexId gpu : fault.gpus) lasting_slowdowns_[gpu] *= fault.slowdown;
    }
  }
  slowdowns_now_ = lasting_slowdowns_;
  traffic_.assign(traffic.begin(), traffic.end());
  move_to(Duration{});
}

std::unique_ptr<Rates> Network::rates(const Duration& clock) {
  if (cluster().lossless)
    return std::make_unique<BackPressure>(cluster(), capacities_, clock, pauses_);
  return std::make_unique<MaxMinSolver>(capacities_);
}

Network::Unsteady Network::unsteady() const {
  Unsteady all{std::vector<bool>(cluster().links()), std::vector<bool>(cluster().vertices.size())};
  for (const LinkFault& fault : faults_) {
    if (!passes(fault)) continue;
    for (const LinkId link : fault.links) all.links[link] = true;
    const bool delays = fault.latency > Duration{} || !fault.jitter.is_zero();
    all.reroutes |= fault.share == 0 || (delays && cluster().routing != Routing::ecmp);
  }
  for (const RankFault& fault : passing_slowdowns_) {
    for (const VertexId gpu : fault.gpus) all.vertices[gpu] = true;
  }
  return all;
}

void Network::move_to(Duration time) {
  now_ = time;
  apply_faults(time);
}

void Network::move_to_calm() { apply_faults(std::nullopt); }

void Network::apply_faults(std::optional<Duration> time) {
  state_ = 0;
  for (const RankFault& fault : passing_slowdowns_) {
    for (const VertexId gpu : fault.gpus) slowdowns_now_[gpu] = lasting_slowdowns_[gpu];
  }
  for (const RankFault& fault : passing_slowdowns_) {
    const bool holds = time && fault.window.holds_at(*time);
    state_ = hash_of(state_, holds);
    if (!holds) continue;
    for (const VertexId gpu : fault.gpus) slowdowns_now_[gpu] *= fault.slowdown;
  }
  for (const auto& [link, fault] : faults_now_) capacities_[link] = healthy_capacity(link);
  faults_now_.clear();
  known_.clear();
  for (std::size_t index = 0; index < faults_.size(); ++index) {
    const LinkFault& fault = faults_[index];
    const Duration moment = time.value_or(Duration{});
    if (!fault.window.holds_at(moment) || (!time && passes(fault))) continue;
    const bool is_known = known_window(fault).holds_at(moment);
    state_ = hash_of(state_, index, is_known);
    for (const LinkId link : fault.links) {
      faults_now_.emplace(link, index);
      capacities_[link] = capacities_[link] * fault.share;
      if (!is_known) continue;
      Damage& damage = known_[link];
      damage = {damage.share * fault.share,
                extended(damage.delay, fault.latency + fault.jitter.mean)};
    }
  }
  // ECMP goes by nominal figures, and heeds only what is down.
  if (cluster().routing == Routing::ecmp) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.share > 0; });
  }
  if (damaged_.size() > most_routers) damaged_.clear();
  current_ =
      known_.empty() ? &healthy_ : &damaged_.try_emplace(known_, topology_, known_).first->second;
}

Duration Network::next_change(Duration after) const {
  Duration next = never;
  for (const LinkFault& fault : faults_) next = std::min(next, edge_of(fault, after));
  for (const RankFault& fault : passing_slowdowns_)
    next = std::min(next, fault.window.edge_after(after));
  for (const Traffic& flows : traffic_) next = std::min(next, flows.window.edge_after(after));
  return next;
}

Duration Network::next_outage_change(Duration after) const {
  Duration next = never;
  for (const LinkFault& fault : faults_) {
    if (fault.share == 0) next = std::min(next, edge_of(fault, after));
  }
  return next;
}

// Without a route, a connection keeps its healthy one and waits there for the link to return.
bool Network::add_leg(const RouteRequest& request) {
  const Reach reach = healthy_.reach_between(request.from, request.to);
  if (current_ == &healthy_) return healthy_.extend(route_, request, reach);

  const Route before = route_;
  if (cluster().routing == Routing::ecmp) {
    healthy_.extend(route_, request, reach);
    const auto is_down = [&](const Load& load) { return known_.contains(load.link); };
    if (std::ranges::none_of(route_.loads, is_down)) return true;
    route_ = before;
  }
  return current_->extend(route_, request, reach) ||
         (cluster().fails_over && current_->extend(route_, request, Reach::anything)) ||
         healthy_.extend(route_, request, reach);
}

void Network::take_loads(Path& path, double wire_bytes_per_byte, std::size_t first_leg) const {
  path.loads.clear();
  for (const auto [link, fraction] : route_.loads) {
    // A leg has no link twice, and the first of two has just a few.
    const auto relayed = path.loads.begin() + std::min(first_leg, path.loads.size());
    const auto same = std::ranges::find(path.loads.begin(), relayed, link, &Load::link);
    Load& total = same == relayed ? path.loads.emplace_back(Load{link, 0}) : *same;
    total.fraction += fraction * wire_bytes_per_byte;
    path.top_rate = std::min(path.top_rate, capacity(link) / total.fraction);
  }
}

// A spread flow passes a group of switches by every input that it loads, to every port.
void Network::take_turns(Path& path, double bytes, std::optional<Bytes> window,
                         double copies) const {
  const Lossless& fabric = *cluster().lossless;
  path.bytes = std::max(bytes, 1.0);
  path.window = std::clamp<double>(fabric.window.value_or(window.value_or(fabric.buffer)).count, 1,
                                   path.bytes);
  path.turns.clear();
  for (const Load& out : route_.loads) {
    if (!cluster().queues_for(out.link)) continue;
    const auto feeds = [&](const Load& in) {
      return topology_.group_of(cluster().target(in.link)) ==
             topology_.group_of(cluster().source(out.link));
    };
    const double inputs = std::ranges::count_if(route_.loads, feeds);
    for (const Load& in : route_.loads) {
      if (feeds(in))
        path.turns.push_back({in.link, out.link, path.window * copies * in.fraction,
                              path.window * copies * out.fraction / inputs});
    }
  }
}

// With a share p of its packets lost, and each loss stopping it for a round trip and s more,
//   1 / rate = 1 / its rate without loss + p (round trip + s) / packet
// Under selective repeat only s counts. s is fitted to what RDMA NICs lose: 59 to 76% of their
// goodput at one drop in 1,024 to 256 under go-back-N, and 1% at one in 4,096 under selective
// repeat (Zhou et al., UCCL, 2025).
void Network::allow_for_loss(Path& path) const {
  constexpr std::chrono::microseconds going_back{350};
  constexpr std::chrono::microseconds repeating{13};
  double lost = 0;
  for (const auto [link, fraction] : route_.loads) {
    lost += fraction * cluster().cable_of(link).spec.loss;
    for (auto [entry, end] = faults_now_.equal_range(link); entry != end; ++entry)
      lost += fraction * faults_[entry->second].loss;
  }
  if (lost == 0 || path.top_rate == Bandwidth{}) return;
  const Seconds stop = cluster().loss_recovery == LossRecovery::selective
                           ? Seconds{repeating}
                           : Seconds{going_back} + 2 * Seconds{path.latency};
  path.top_rate = {1 /
                   (1 / path.top_rate.bytes_per_second + lost * stop.count() / packet_size.count)};
}

std::vector<Path> Network::route_traffic(const Draws& draws, bool ever) {
  std::vector<Path> paths;
  for (const Traffic& flows : traffic_) {
    if (!ever && !flows.window.holds_at(now_)) continue;
    for (const auto& [from, to] : flows.pairs) {
      route_.clear();
      add_leg({from, to, draws.of(Drawn::traffic, flows.number, from, to), cluster().planes});
      Path path{.top_rate = flows.rate};
      take_loads(path, 1, 0);
      if (cluster().lossless) take_turns(path, HUGE_VAL, {}, 1);
      if (path.top_rate > Bandwidth{}) paths.push_back(std::move(path));
    }
  }
  return paths;
}

void Network::route(Path& path, PlacedSchedule placed, ConnectionId id, const Draws& draws) {
  const Schedule& schedule = *placed.schedule;
  const Connection& connection = schedule.connections[id];
  const TransportCost& transport = schedule.transports[connection.transport];
  const VertexId from = placed.vertices[connection.from];
  const VertexId via = placed.vertices[connection.via];
  const VertexId to = placed.vertices[connection.to];
  const std::uint64_t hash = draws.of(Drawn::route, from, to, connection.channel);
  route_.clear();
  const bool relayed = from == via || add_leg({from, via, hash});
  const std::size_t first_leg = route_.loads.size();
  const bool routed =
      relayed &&
      (via == to ||
       add_leg({via, to, hash, std::max(transport.paths, cluster().planes) * connection.copies}));
  if (!routed) throw std::logic_error{"a stream joins parts that the cluster does not"};

  path.top_rate = transport.ceiling;
  if (connection.reduced_on_arrival) {
    path.top_rate = path.top_rate / std::max(slowdowns_now_[from], slowdowns_now_[to]);
  }

  take_loads(path, transport.wire_bytes_per_byte * connection.copies, first_leg);

  path.noise.clear();
  path.latency = transport.latency;
  for (std::size_t hop = 0; hop < route_.path.size(); ++hop) {
    const LinkId link = route_.path[hop];
    const Delay& delay = delays_[link / 2];
    path.latency = extended(path.latency, delay.latency);
    if (delay.jitter != nullptr) {
      path.noise.push_back({delay.jitter, draws.of(Drawn::link_jitter, id, hop)});
    }
    for (auto [entry, end] = faults_now_.equal_range(link); entry != end; ++entry) {
      const LinkFault& fault = faults_[entry->second];
      path.latency = extended(path.latency, fault.latency);
      if (const Sampler* jitter = sampler_for(fault.jitter)) {
        path.noise.push_back({jitter, draws.of(Drawn::fault_jitter, id, link, entry->second)});
      }
    }
  }
  if (has_loss_) allow_for_loss(path);
  if (!cluster().lossless) return;
  path.sender = &placed.vertices[connection.from];
  take_turns(path, schedule.total_size(connection).count, transport.window, connection.copies);
}

LinkId Network::broken_link(const Path& path) const {
  return std::ranges::min(path.loads, {}, [&](const Load& load) { return capacities_[load.link]; })
      .link;
}

}  // namespace collsim
