// NCCL plans each channel's part of the GPU's own links, and a channel does not speed up when its
// neighbours pause. So a stream of B bytes in m messages runs no faster than B / (T + sqrt(T d)):
//   T = B / min(its ceiling, its share of each port by bytes) + m per_message + copying
// The root stands for channels drifting apart like random walks, so that the last ends late.
// Whatever else is slow or shared, further into the network, the engine finds.
#include "sim/nccl/pacing.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>
#include <unordered_map>

#include "sim/schedule/carriers.hpp"

namespace collsim {
namespace {

/// The fitted latency of a hop between nodes includes two cables of up to this much.
constexpr Duration cable_in_fitted_hop = std::chrono::nanoseconds{500};

class Pacer {
 public:
  Pacer(const Schedule& schedule, const Tariff& tariff, const Call& call)
      : schedule_{schedule},
        tariff_{tariff},
        call_{call},
        seats_{call.layout.seats},
        ports_a_rank_{call.layout.switched ? kinds : kinds + call.layout.gpus_per_node},
        bytes_(seats_.size() * ports_a_rank_) {
    std::unordered_map<VertexId, Rank> first_on_nic;
    nic_owner_.reserve(seats_.size());
    for (Rank rank = 0; rank < seats_.size(); ++rank) {
      nic_owner_.push_back(first_on_nic.try_emplace(seats_[rank].ports->nic, rank).first->second);
    }
  }

  [[nodiscard]] bool crosses_network(const Stream& stream) const {
    if (is_rank(stream.from) && is_rank(stream.to)) {
      return seats_[stream.from].island != seats_[stream.to].island;
    }
    const VertexId a_switch = schedule_.participants[std::max(stream.from, stream.to)];
    return call_.cluster.vertices[a_switch].role != Role::nvswitch;
  }

  void count(const Stream& stream) {
    const double bytes = schedule_.total_size(stream).count * tariff_of(stream).wire_bytes_per_byte;
    for (const Port& port : ports_of(stream)) bytes_[port.index] += bytes;
  }

  [[nodiscard]] Carrier carrier(const Stream& stream) const {
    if (stream.is_local()) return {};
    const HopTariff& hop = tariff_of(stream);
    Carrier carrier{.latency = hop.latency, .wire_bytes_per_byte = hop.wire_bytes_per_byte};
    Duration per_message = hop.per_message;
    if (crosses_network(stream)) {
      add_network_costs(carrier, stream);
      // Under LL the proxy handles the data itself, so no transfer overlaps its work.
      Duration& delayed = tariff_.protocol == Protocol::ll ? per_message : carrier.latency;
      delayed = extended(delayed, proxy_time(stream));
    }
    const double bytes = schedule_.total_size(stream).count;
    Seconds time{bytes / hop.ceiling.bytes_per_second};
    for (const Port& port : ports_of(stream)) {
      time = std::max(time, Seconds{bytes_[port.index] / port.rate.bytes_per_second});
    }
    time += Seconds{per_message} * schedule_.messages(stream) + hop.copying;
    time += Seconds{std::sqrt(time.count() * Seconds{hop.drift}.count())};
    if (bytes > 0 && time > Seconds{}) carrier.ceiling = {bytes / time.count()};
    return carrier;
  }

 private:
  enum Kind : std::size_t { nvlink_out, nvlink_in, nic_out, nic_in, kinds };

  struct Port {
    std::size_t index = 0;
    Bandwidth rate;
  };
  using Ports = boost::container::static_vector<Port, 4>;

  [[nodiscard]] bool is_rank(Participant who) const { return who < schedule_.ranks; }

  [[nodiscard]] const HopTariff& tariff_of(const Stream& stream) const {
    return crosses_network(stream) ? tariff_.network : tariff_.nvlink;
  }

  void add_nvlink(Ports& ports, Participant from, Participant to) const {
    const auto add = [&](Rank rank, std::size_t port) {
      ports.push_back(
          {rank * ports_a_rank_ + port, seats_[rank].ports->nvlink * schedule_.efficiency.nvlink});
    };
    if (!call_.layout.switched) return add(from, kinds + seats_[to].position);
    if (is_rank(from)) add(from, nvlink_out);
    if (is_rank(to)) add(to, nvlink_in);
  }

  [[nodiscard]] Ports ports_of(const Stream& stream) const {
    Ports ports;
    if (stream.is_local()) return ports;
    if (!crosses_network(stream)) {
      add_nvlink(ports, stream.from, stream.to);
      return ports;
    }
    if (stream.via != stream.from) add_nvlink(ports, stream.from, stream.via);
    for (const auto& [rank, kind] : {std::pair{stream.via, nic_out}, {stream.to, nic_in}}) {
      // Where nodes are wired to each other, some GPUs reach the network only through others.
      if (!is_rank(rank) || seats_[rank].ports->nics == 0) continue;
      ports.push_back({nic_owner_[rank] * ports_a_rank_ + kind,
                       seats_[rank].ports->network * schedule_.efficiency.network});
    }
    return ports;
  }

  [[nodiscard]] Duration proxy_time(const Stream& stream) const {
    if (!is_rank(stream.from)) return {};
    const NetworkCosts& costs = call_.settings.network;
    const double on_wire = schedule_.size(stream, 0).count * tariff_.network.wire_bytes_per_byte;
    return extended(tariff_.proxy_queueing, costs.fetch.at(on_wire) + costs.rendezvous.at(on_wire));
  }

  void add_network_costs(Carrier& carrier, const Stream& stream) const {
    const Participant end = std::min(stream.via, stream.to);
    if (!is_rank(end)) {
      carrier.latency = {};  // no software runs between two switches
      return;
    }
    const GpuPorts& ports = *seats_[end].ports;
    const int cables = is_rank(std::max(stream.via, stream.to)) ? 2 : 1;
    const Duration counted_twice = std::min(ports.network_latency, cable_in_fitted_hop) * cables;
    carrier.latency = std::max(carrier.latency - counted_twice, Duration{});
    carrier.paths = call_.settings.queue_pairs * std::max(ports.nics, 1U);
  }

  const Schedule& schedule_;
  const Tariff& tariff_;
  const Call& call_;
  std::span<const Layout::Seat> seats_;
  std::size_t ports_a_rank_;  // in a mesh, also one for each peer
  std::vector<Rank> nic_owner_;
  std::vector<double> bytes_;  // on the wire, by port
};

}  // namespace

Efficiency link_efficiency(const NcclSettings& settings, const GpuPorts& ports) {
  return {.nvlink = ports.nvswitch ? settings.gpu.nvlink_efficiency : settings.gpu.mesh_efficiency,
          .network = settings.network.efficiency};
}

void pace(Schedule& schedule, const Tariff& tariff, const Call& call) {
  schedule.efficiency = link_efficiency(call.settings, *call.layout.seats.front().ports);
  Pacer pacer{schedule, tariff, call};
  for (Stream& stream : schedule.streams) {
    const bool between_ranks = std::max(stream.from, stream.to) < schedule.ranks;
    if (call.settings.pxn && between_ranks && pacer.crosses_network(stream)) {
      stream.via = call.layout.relay(stream.from, stream.to);
    }
    if (tariff.plans_shares) pacer.count(stream);
  }
  set_carriers(schedule, [&](const Stream& stream) { return pacer.carrier(stream); });
}

}  // namespace collsim
