// NCCL plans each channel's part of the GPU's own links, and a channel does not speed up when its
// neighbours pause. So a connection of B bytes in m messages runs no faster than B / (T + sqrt(T
// d)):
//   T = B / min(its ceiling, its share of each port by bytes) + m per_message + copying
// The root stands for channels drifting apart like random walks, so that the last ends late.
// Whatever else is slow or shared, further into the network, the engine finds.
#include "sim/libraries/nccl/cost_model.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>
#include <unordered_map>

#include "sim/libraries/nccl/chunks.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {
namespace {

/// The fitted latency of a hop between nodes includes two cables of up to this much.
constexpr Duration cable_in_fitted_hop = std::chrono::nanoseconds{500};

class Pacer {
 public:
  Pacer(const Schedule& schedule, const CostModel& cost_model, const Call& call)
      : schedule_{schedule},
        cost_model_{cost_model},
        call_{call},
        rank_info_{call.layout.rank_info},
        ports_a_rank_{call.layout.switched ? kinds : kinds + call.layout.gpus_per_node},
        bytes_(rank_info_.size() * ports_a_rank_) {
    std::unordered_map<VertexId, Rank> first_on_nic;
    nic_owner_.reserve(rank_info_.size());
    for (Rank rank = 0; rank < rank_info_.size(); ++rank) {
      nic_owner_.push_back(
          first_on_nic.try_emplace(rank_info_[rank].ports->nic, rank).first->second);
    }
  }

  [[nodiscard]] bool crosses_network(const Connection& connection) const {
    if (is_rank(connection.from) && is_rank(connection.to)) {
      return rank_info_[connection.from].island != rank_info_[connection.to].island;
    }
    const VertexId a_switch = schedule_.participants[std::max(connection.from, connection.to)];
    return call_.cluster.vertices[a_switch].role != Role::nvswitch;
  }

  void count(const Connection& connection) {
    const double bytes =
        schedule_.total_size(connection).count * cost_model_of(connection).wire_bytes_per_byte;
    for (const Port& port : ports_of(connection)) bytes_[port.index] += bytes * connection.copies;
  }

  [[nodiscard]] TransportCost transport(const Connection& connection) const {
    if (connection.is_local()) return {};
    const HopCost& hop = cost_model_of(connection);
    TransportCost transport{.latency = hop.latency, .wire_bytes_per_byte = hop.wire_bytes_per_byte};
    Duration per_message = hop.per_message;
    if (crosses_network(connection)) {
      add_network_costs(transport, connection);
      // Under LL the proxy handles the data itself, so no transfer overlaps its work.
      Duration& delayed = cost_model_.protocol == Protocol::ll ? per_message : transport.latency;
      delayed = extended(delayed, proxy_time(connection));
    }
    const double bytes = schedule_.total_size(connection).count;
    Seconds time{bytes / hop.ceiling.bytes_per_second};
    for (const Port& port : ports_of(connection)) {
      time = std::max(time, Seconds{bytes_[port.index] / port.rate.bytes_per_second});
    }
    time += Seconds{per_message} * schedule_.messages(connection) + hop.copying;
    time += Seconds{std::sqrt(time.count() * Seconds{hop.drift}.count())};
    if (bytes > 0 && time > Seconds{}) transport.ceiling = {bytes / time.count()};
    return transport;
  }

 private:
  enum Kind : std::size_t { nvlink_out, nvlink_in, nic_out, nic_in, kinds };

  struct Port {
    std::size_t index = 0;
    Bandwidth rate;
  };
  using Ports = boost::container::static_vector<Port, 4>;

  [[nodiscard]] bool is_rank(Participant who) const { return who < schedule_.ranks; }

  [[nodiscard]] const HopCost& cost_model_of(const Connection& connection) const {
    return crosses_network(connection) ? cost_model_.network : cost_model_.nvlink;
  }

  void add_nvlink(Ports& ports, Participant from, Participant to) const {
    const auto add = [&](Rank rank, std::size_t port) {
      ports.push_back({rank * ports_a_rank_ + port,
                       rank_info_[rank].ports->nvlink * schedule_.efficiency.nvlink});
    };
    if (!call_.layout.switched) return add(from, kinds + rank_info_[to].position);
    if (is_rank(from)) add(from, nvlink_out);
    if (is_rank(to)) add(to, nvlink_in);
  }

  [[nodiscard]] Ports ports_of(const Connection& connection) const {
    Ports ports;
    if (connection.is_local()) return ports;
    if (!crosses_network(connection)) {
      add_nvlink(ports, connection.from, connection.to);
      return ports;
    }
    if (connection.via != connection.from) add_nvlink(ports, connection.from, connection.via);
    for (const auto& [rank, kind] : {std::pair{connection.via, nic_out}, {connection.to, nic_in}}) {
      // Where nodes are wired to each other, some GPUs reach the network only through others.
      if (!is_rank(rank) || rank_info_[rank].ports->nics == 0) continue;
      ports.push_back({nic_owner_[rank] * ports_a_rank_ + kind,
                       rank_info_[rank].ports->network * schedule_.efficiency.network});
    }
    return ports;
  }

  [[nodiscard]] Duration proxy_time(const Connection& connection) const {
    if (!is_rank(connection.from)) return {};
    const NetworkCosts& costs = call_.settings.network;
    const double on_wire =
        schedule_.size(connection, 0).count * cost_model_.network.wire_bytes_per_byte;
    return extended(cost_model_.proxy_queueing,
                    costs.fetch.at(on_wire) + costs.rendezvous.at(on_wire));
  }

  void add_network_costs(TransportCost& transport, const Connection& connection) const {
    const Participant end = std::min(connection.via, connection.to);
    if (!is_rank(end)) {
      transport.latency = {};  // no software runs between two switches
      return;
    }
    const GpuPorts& ports = *rank_info_[end].ports;
    const int cables = is_rank(std::max(connection.via, connection.to)) ? 2 : 1;
    const Duration counted_twice = std::min(ports.network_latency, cable_in_fitted_hop) * cables;
    transport.latency = std::max(transport.latency - counted_twice, Duration{});
    transport.paths = call_.settings.queue_pairs * std::max(ports.nics, 1U);
    if (!call_.cluster.lossless) return;
    constexpr Bytes buffer = 4_MiB;  // NCCL_BUFFSIZE
    transport.window =
        std::min(buffer, Bytes{connection_slots * schedule_.size(connection, 0).count});
  }

  const Schedule& schedule_;
  const CostModel& cost_model_;
  const Call& call_;
  std::span<const Layout::RankInfo> rank_info_;
  std::size_t ports_a_rank_;  // in a mesh, also one for each peer
  std::vector<Rank> nic_owner_;
  std::vector<double> bytes_;  // on the wire, by port
};

}  // namespace

Efficiency link_efficiency(const NcclSettings& settings, const GpuPorts& ports) {
  return {.nvlink = ports.nvswitch ? settings.gpu.nvlink_efficiency : settings.gpu.mesh_efficiency,
          .network = settings.network.efficiency};
}

void pace(Schedule& schedule, const CostModel& cost_model, const Call& call) {
  schedule.efficiency = link_efficiency(call.settings, *call.layout.rank_info.front().ports);
  Pacer pacer{schedule, cost_model, call};
  for (Connection& connection : schedule.connections) {
    const bool between_ranks = std::max(connection.from, connection.to) < schedule.ranks;
    if (call.settings.pxn && between_ranks && pacer.crosses_network(connection)) {
      connection.via = call.layout.relay(connection.from, connection.to);
    }
    if (cost_model.plans_shares) pacer.count(connection);
  }
  set_transports(schedule,
                 [&](const Connection& connection) { return pacer.transport(connection); });
}

}  // namespace collsim
