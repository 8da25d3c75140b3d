#include "sim/runtime/rivalry.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "sim/runtime/program.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Relates events to the operations of the first stream.
struct FirstStream {
  explicit FirstStream(const RankProgram& program)
      : ops{program.streams.front()},
        ended_by(program.events),
        first_to_await(program.events, ops.size()),
        is_taken(2 * ops.size() + 1) {
    for (std::size_t at = ops.size(); at-- > 0;) {
      if (ops[at].event != no_event) ended_by[ops[at].event] = at + 1;
      for (const EventId awaited : ops[at].after) first_to_await[awaited] = at;
      is_taken[2 * at + 1] = ops[at].communication != Op::computes;
    }
  }

  /// Takes the places beside which the stream may run, if all are free.
  bool take_in(std::span<const Op> stream) {
    std::vector<std::size_t> begins;
    for (std::size_t ended = 0; const Op& op : stream) {
      for (const EventId awaited : op.after) ended = std::max(ended, ended_by[awaited]);
      begins.push_back(2 * ended);
    }
    std::vector<bool> taken = is_taken;
    std::size_t end = is_taken.size();
    std::size_t seen_from = end;
    for (std::size_t at = stream.size(); at-- > 0;) {
      if (stream[at].event != no_event)
        end = std::min(end, 2 * first_to_await[stream[at].event] + 1);
      for (std::size_t place = begins[at]; place < std::min(end, seen_from); ++place) {
        if (is_taken[place]) return false;
        taken[place] = true;
      }
      seen_from = begins[at];
    }
    is_taken = std::move(taken);
    return true;
  }

  std::span<const Op> ops;
  std::vector<std::size_t> ended_by;        // by event: how many operations have ended by then
  std::vector<std::size_t> first_to_await;  // by event
  /// By a call of the lane. Operation i is place 2i + 1, and the gap before it is place 2i.
  std::vector<bool> is_taken;
};

/// By membership: a number that is equal only where a GPU is never in two of the calls at once.
/// Each stream is a lane, but one that the first starts and awaits between two of its own calls
/// joins the lane of the first.
std::vector<std::uint32_t> lanes_of(const RankProgram& program) {
  FirstStream first{program};
  std::vector<std::uint32_t> lanes;
  for (std::uint32_t stream = 0; stream < program.streams.size(); ++stream) {
    const std::uint32_t lane = stream == 0 || first.take_in(program.streams[stream]) ? 0 : stream;
    for (const Op& op : program.streams[stream]) {
      if (op.communication == Op::computes) continue;
      lanes.resize(std::max<std::size_t>(lanes.size(), op.membership + 1));
      lanes[op.membership] = lane;
    }
  }
  return lanes;
}

}  // namespace

Rivalry::Rivalry(const TrialSetup& setup, const CallRoutes& routes)
    : plans_{setup.plans},
      routes_{routes},
      is_open_(setup.network.cluster().links(), routes.may_reroute()) {
  constexpr double summing_error = 1e-6;
  for (const Path& path : setup.network.route_traffic(setup.draws, true)) {
    for (const Load& load : path.loads) is_open_[load.link] = true;
  }
  // A pause can hold up a link that is far from full.
  const Cluster& cluster = setup.network.cluster();
  for (LinkId link = 0; cluster.lossless && link < cluster.links(); ++link)
    is_open_[link] = is_open_[link] || cluster.cable_of(link).medium == Medium::network;
  is_contested_ = is_open_;
  file_demands(cluster);
  for (LinkId link = 0; link < demands_.rows(); ++link) {
    const std::span<Demand> own = demands_[link];
    std::ranges::sort(own, std::greater{},
                      [](const Demand& one) { return std::pair{one.lane, one.bytes_per_second}; });
    Bandwidth wanted;
    int lanes = 0;
    for (std::size_t at = 0; at < own.size(); ++at) {
      if (at > 0 && own[at].lane == own[at - 1].lane) continue;
      wanted.bytes_per_second += own[at].bytes_per_second;
      ++lanes;
    }
    if (lanes > 1 && wanted > setup.network.capacities()[link] * (1 + summing_error))
      is_contested_[link] = true;
  }
}

void Rivalry::file_demands(const Cluster& cluster) {
  const Roster& roster = plans_.roster();
  std::unordered_map<const RankProgram*, std::vector<std::uint32_t>> lanes;
  for (const Roster::PlacedWorker& worker : roster.workers) {
    if (!lanes.contains(worker.program)) lanes[worker.program] = lanes_of(*worker.program);
  }
  std::vector<std::uint64_t> lane_at(cluster.vertices.size());  // for the members of one group
  demands_ = Jagged<Demand>::filed(cluster.links(), [&](const auto& file) {
    for (PlanId id = 0; id < plans_.all().size(); ++id) {
      const std::uint32_t group = plans_[id].use.group;
      for (const auto [worker, membership] : roster.members[group]) {
        const Roster::PlacedWorker& placed = roster.workers[worker];
        lane_at[placed.gpu] = hash_of(worker, lanes[placed.program][membership]);
      }
      const CallProfile& profile = *routes_.calm(id).profile;
      const double calls_a_second = routes_.is_exposed(id)
                                        ? std::numeric_limits<double>::infinity()
                                        : profile.rate().bytes_per_second / profile.bytes;
      routes_.calm(id).each_load([&](LinkId link, double bytes) {
        const std::uint64_t own =
            std::max(lane_at[cluster.source(link)], lane_at[cluster.target(link)]);
        file(link, {own != 0 ? own : group, group, static_cast<float>(bytes * calls_a_second)});
      });
      for (const VertexId gpu : plans_[id].gpus()) lane_at[gpu] = 0;
    }
  });
}

std::optional<std::vector<std::uint32_t>> Rivalry::rivals_of(PlanId id, std::size_t most) const {
  std::vector<std::uint32_t> rivals;
  for (const LinkId link : routes_.calm(id).links) {
    if (!is_contested_[link]) continue;
    if (is_open_[link]) return std::nullopt;
    const auto own = std::ranges::find(demands_[link], plans_[id].use.group, &Demand::group);
    if (own == demands_[link].end()) continue;  // it sends no bytes there
    for (const Demand& other : demands_[link]) {
      if (other.lane == own->lane || std::ranges::count(rivals, other.group) > 0) continue;
      if (rivals.size() == most) return std::nullopt;
      rivals.push_back(other.group);
    }
  }
  return rivals;
}

}  // namespace collsim
