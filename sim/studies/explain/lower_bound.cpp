// The cut-set bound: T >= (bytes that must cross a cut one way) / (the cut's bandwidth).
// Switches may add and copy, so only what no algorithm can avoid is counted.

#include "sim/studies/explain/lower_bound.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/pending/disjoint_sets.hpp>
#include <queue>
#include <utility>

#include "topologies/routing/reduced_topology.hpp"

namespace collsim {
namespace {

enum class Enclosure : std::uint8_t { gpu, nvlink_domain, leaf };
constexpr std::array enclosure_names{"GPU", "NVLink domain", "leaf"};

/// The cluster cut into pieces. A piece is known by one of its vertices.
struct Pieces {
  std::vector<VertexId> of;      // by vertex
  std::vector<Bandwidth> width;  // of the cables that leave it
};

bool lies_within(const Cluster& cluster, const Cable& cable, Enclosure enclosure) {
  if (enclosure == Enclosure::gpu) return false;
  if (cable.medium != Medium::network) return true;
  const auto [lower, upper] =
      std::minmax(cluster.vertices[cable.a].role, cluster.vertices[cable.b].role);
  return enclosure == Enclosure::leaf && lower < Role::leaf && upper == Role::leaf;
}

Pieces cut_into_pieces(const Cluster& cluster, Enclosure enclosure) {
  const std::size_t vertices = cluster.vertices.size();
  boost::disjoint_sets_with_storage<> sets{vertices};
  for (const Cable& cable : cluster.cables) {
    if (lies_within(cluster, cable, enclosure)) sets.union_set(cable.a, cable.b);
  }
  Pieces pieces{.width = std::vector<Bandwidth>(vertices)};
  for (VertexId vertex = 0; vertex < vertices; ++vertex) pieces.of.push_back(sets.find_set(vertex));
  for (LinkId link = 0; link < cluster.links(); ++link) {
    const VertexId piece = pieces.of[cluster.source(link)];
    if (piece == pieces.of[cluster.target(link)]) continue;
    pieces.width[piece] = pieces.width[piece] + cluster.cable_of(link).spec.bandwidth;
  }
  return pieces;
}

/// In the busier direction, between some of the ranks and the rest.
double bytes_across(const Collective& collective, double inside, bool with_root) {
  const double outside = collective.rank_count() - inside;
  if (inside == 0 || outside == 0) return 0;
  const std::int64_t least_elements = collective.count / collective.rank_count();
  const double block = 1.0 * least_elements * width_of(collective.type);
  switch (collective.op) {
    case Operation::reduce_scatter:
    case Operation::all_gather: return block * std::max(inside, outside);
    case Operation::all_to_all: return block * inside * outside;
    case Operation::gather:
    case Operation::scatter: return block * (with_root ? outside : inside);
    default: return collective.size().count;
  }
}

/// An all-reduce among P pieces delivers each element 2 (P - 1) times to pieces that can add: P - 1
/// times until one has the sum, and then once to each other (Patarasuk and Yuan, 2009).
Seconds all_reduce_bound(const Cluster& cluster, const Pieces& pieces, Bytes size,
                         std::int64_t pieces_with_ranks) {
  if (pieces_with_ranks < 2) return {};
  std::vector<bool> counted(pieces.of.size());
  Bandwidth intake;
  for (VertexId vertex = 0; vertex < pieces.of.size(); ++vertex) {
    const Vertex& part = cluster.vertices[vertex];
    const bool adds = part.role == Role::gpu || part.role == Role::nvswitch || part.reduces;
    if (!adds || counted[pieces.of[vertex]]) continue;
    counted[pieces.of[vertex]] = true;
    intake = intake + pieces.width[pieces.of[vertex]];
  }
  return Seconds{2.0 * (pieces_with_ranks - 1) * size.count / intake.bytes_per_second};
}

Seconds slowest_crossing(const Pieces& pieces, const std::vector<double>& bytes) {
  double seconds = 0;
  for (VertexId piece = 0; piece < bytes.size(); ++piece) {
    if (bytes[piece] == 0) continue;
    seconds = std::max(seconds, bytes[piece] / pieces.width[piece].bytes_per_second);
  }
  return Seconds{seconds};
}

Seconds bandwidth_bound(const Cluster& cluster, const Pieces& pieces,
                        const Collective& collective) {
  std::vector<double> ranks(pieces.of.size());
  for (const VertexId gpu : collective.ranks) ++ranks[pieces.of[gpu]];
  const VertexId roots_piece = pieces.of[collective.ranks[collective.root]];
  std::vector<double> bytes(ranks.size());
  for (VertexId piece = 0; piece < ranks.size(); ++piece) {
    bytes[piece] = bytes_across(collective, ranks[piece], piece == roots_piece);
  }
  Seconds once = slowest_crossing(pieces, bytes);
  if (collective.op == Operation::all_reduce) {
    const std::int64_t with_ranks = std::ssize(ranks) - std::ranges::count(ranks, 0);
    once = std::max(once, all_reduce_bound(cluster, pieces, collective.size(), with_ranks));
  }
  return once * collective.iterations;
}

Seconds bandwidth_bound(const Pieces& pieces, const std::vector<Flow>& flows) {
  std::vector<double> out(pieces.of.size());
  std::vector<double> in(pieces.of.size());
  for (const Flow& flow : flows) {
    if (pieces.of[flow.from] == pieces.of[flow.to]) continue;
    out[pieces.of[flow.from]] += flow.size.count;
    in[pieces.of[flow.to]] += flow.size.count;
  }
  return std::max(slowest_crossing(pieces, out), slowest_crossing(pieces, in));
}

Seconds compute_bound(const Jobs& jobs) {
  Seconds longest{};
  for (const Job& job : jobs.jobs) {
    for (const RankProgram& program : job.graph->programs) {
      Seconds work{};
      for (const Op& step : program.streams.front()) work += step.work;
      longest = std::max(longest, work);
    }
  }
  return longest * jobs.iterations;
}

/// By vertex, along the quickest way.
std::vector<Duration> latencies_from(const Cluster& cluster, VertexId origin) {
  using Reached = std::pair<Duration, VertexId>;
  const Jagged<LinkId> ports = ports_of(cluster);
  std::vector<Duration> latencies(cluster.vertices.size(), never);
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> nearest;
  for (nearest.emplace(Duration{}, origin); !nearest.empty();) {
    const auto [latency, vertex] = nearest.top();
    nearest.pop();
    if (latencies[vertex] != never) continue;
    latencies[vertex] = latency;
    for (const LinkId link : ports[vertex]) {
      if (latencies[cluster.target(link)] != never) continue;
      nearest.emplace(extended(latency, cluster.cable_of(link).spec.latency), cluster.target(link));
    }
  }
  return latencies;
}

/// Data passes between the root and every other rank, unless some rank's block is empty.
Duration latency_bound(const Cluster& cluster, const Collective& collective) {
  if (collective.op == Operation::send_recv || collective.count < collective.rank_count())
    return {};
  const std::vector<Duration> latencies =
      latencies_from(cluster, collective.ranks[collective.root]);
  Duration farthest{};
  for (const VertexId gpu : collective.ranks) farthest = std::max(farthest, latencies[gpu]);
  return farthest;
}

}  // namespace

LowerBound lower_bound(const Cluster& cluster, const Workload& workload) {
  if (const auto* jobs = std::get_if<Jobs>(&workload)) {
    return {compute_bound(*jobs), "the compute of the busiest GPU"};
  }
  LowerBound bound{.reason = "nothing need be sent"};
  const auto* collective = std::get_if<Collective>(&workload);
  if (collective != nullptr) {
    const Duration latency = latency_bound(cluster, *collective);
    if (latency > Duration{}) bound = {latency, "the latency to the farthest rank"};
  }
  for (const Enclosure enclosure : {Enclosure::gpu, Enclosure::nvlink_domain, Enclosure::leaf}) {
    const Pieces pieces = cut_into_pieces(cluster, enclosure);
    const Seconds time = collective != nullptr
                             ? bandwidth_bound(cluster, pieces, *collective)
                             : bandwidth_bound(pieces, std::get<std::vector<Flow>>(workload));
    // Rounding must not decide among equals.
    if (time <= bound.time * (1 + 1e-9)) continue;
    bound = {time, fmt::format("the bandwidth in and out of each {}",
                               enclosure_names.at(static_cast<std::size_t>(enclosure)))};
  }
  return bound;
}

}  // namespace collsim
