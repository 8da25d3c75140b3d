// The cut-set bound: T >= (bytes that must cross a cut one way) / (the cut's bandwidth).
// Switches may add and copy, so only what no algorithm can avoid is counted.

#include "sim/studies/explain/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <queue>
#include <utility>

#include "sim/runtime/executor.hpp"
#include "topologies/routing/reduced_topology.hpp"

namespace collsim {
namespace {

enum class Enclosure : std::uint8_t { gpu, nvlink_domain, leaf };
constexpr std::array enclosure_names{"GPU", "NVLink domain", "leaf"};

/// The cluster cut into pieces. A piece is known by one of its vertices.
struct Pieces {
  std::vector<VertexId> of;      // by vertex
  std::vector<Bandwidth> width;  // of the cables that leave it
  Bandwidth intake;              // of all the pieces that can add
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
  std::vector<bool> counted(vertices);
  for (VertexId vertex = 0; vertex < vertices; ++vertex) {
    const Vertex& part = cluster.vertices[vertex];
    const bool adds = part.role == Role::gpu || part.role == Role::nvswitch || part.reduces;
    if (!adds || counted[pieces.of[vertex]]) continue;
    counted[pieces.of[vertex]] = true;
    pieces.intake = pieces.intake + pieces.width[pieces.of[vertex]];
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

Seconds crossing(const Pieces& pieces, VertexId piece, double bytes) {
  return Seconds{bytes == 0 ? 0 : bytes / pieces.width[piece].bytes_per_second};
}

/// Also raises `own`, by member, for those that are alone in their pieces and so must stay that
/// long.
Seconds bandwidth_bound(const Pieces& pieces, const Collective& collective,
                        std::span<Seconds> own) {
  std::map<VertexId, double> ranks;
  for (const VertexId gpu : collective.ranks) ++ranks[pieces.of[gpu]];
  const VertexId roots_piece = pieces.of[collective.ranks[collective.root]];
  Seconds bound{};
  for (Rank member = 0; member < collective.rank_count(); ++member) {
    const VertexId piece = pieces.of[collective.ranks[member]];
    const Seconds time =
        crossing(pieces, piece, bytes_across(collective, ranks[piece], piece == roots_piece));
    bound = std::max(bound, time);
    if (ranks[piece] == 1) own[member] = std::max(own[member], time);
  }
  if (collective.op != Operation::all_reduce || ranks.size() < 2) return bound;
  // Among P pieces it delivers each element 2 (P - 1) times to pieces that can add: P - 1 times
  // until one has the sum, and then once to each other (Patarasuk and Yuan, 2009).
  return std::max(bound, Seconds{2.0 * (ranks.size() - 1) * collective.size().count /
                                 pieces.intake.bytes_per_second});
}

Seconds bandwidth_bound(const Pieces& pieces, const std::vector<Flow>& flows) {
  std::map<VertexId, double> out;
  std::map<VertexId, double> in;
  Seconds bound{};
  for (const Flow& flow : flows) {
    const VertexId from = pieces.of[flow.from];
    const VertexId to = pieces.of[flow.to];
    if (from == to) continue;
    bound = std::max({bound, crossing(pieces, from, out[from] += flow.size.count),
                      crossing(pieces, to, in[to] += flow.size.count)});
  }
  return bound;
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

struct CallBound {
  Seconds whole{};              // from its first join to its last end
  std::vector<Seconds> own;     // by member, from its own join
  bool needs_everyone = false;  // no member ends before all have joined

  /// Returns the bound for one way to cut the cluster.
  Seconds raise(const Pieces& pieces, const Plans& plans, const Plan& plan) {
    own.resize(plan.schedule().ranks);
    const std::optional<Collective> collective = plans.collective(plan);
    if (!collective) {
      const Program& program = *plans.workload().jobs[plan.use.job].program;
      return bandwidth_bound(
          pieces, std::get<std::vector<Flow>>(program.communications[plan.use.communication]));
    }
    needs_everyone =
        own.size() == 2 || (!has_root(collective->op) && collective->op != Operation::send_recv &&
                            collective->count >= collective->rank_count());
    const Seconds once = bandwidth_bound(pieces, *collective, own);
    whole = std::max(whole, once);
    return once;
  }

  [[nodiscard]] Duration end(const CollectiveCall& call, Rank member) const {
    // Two members send nothing until both are there.
    const Duration start = own.size() == 2 ? call.last_join : call.join_of(member);
    const Duration end =
        extended(start, std::chrono::floor<Duration>(std::min<Seconds>(own[member], too_long)));
    return needs_everyone ? std::max(end, call.last_join) : end;
  }
};

Seconds longest_chain(const Cluster& cluster, const Plans& plans, const Folding& folding,
                      std::span<const CallBound> bounds) {
  const Stragglers none;
  Seconds longest{};
  std::vector<Duration> ends;
  const auto end_at_bound = [&](ProgramExecutor& executor, CollectiveCall& call,
                                std::uint32_t slot) {
    const CallBound& bound = bounds[call.plan];
    if (call.absent == 0)
      longest = std::max(longest, Seconds{std::ranges::min(call.joins)} + bound.whole);
    if (!bound.needs_everyone) {
      return executor.leave(
          call, slot,
          bound.end(call, std::ranges::find(call.member_slots, slot) - call.member_slots.begin()));
    }
    if (call.absent > 0) return;
    ends.assign(call.joins.size(), never);
    for (Rank member = 0; member < call.member_slots.size(); ++member) {
      Duration& end = ends[call.member_slots[member]];
      end = std::min(end, bound.end(call, member));
    }
    for (std::uint32_t each = 0; each < ends.size(); ++each) executor.leave(call, each, ends[each]);
  };
  ProgramExecutor executor{
      cluster, plans, folding, none, {[&](CollectiveCall& call, std::uint32_t slot) {
        end_at_bound(executor, call, slot);
      }}};
  executor.start();
  return std::max(longest, std::ranges::max(executor.job_times(), {}, &JobTimes::time).time);
}

}  // namespace

LowerBound lower_bound(const Cluster& cluster, const Plans& plans, const Folding& folding) {
  LowerBound bound{.reason = "nothing need be sent"};
  const auto raise = [&](Seconds time, std::string reason) {
    // Rounding must not decide among equals.
    if (time > bound.time * (1 + 1e-9)) bound = {time, std::move(reason)};
  };
  if (const auto first = plans.initial().empty() ? std::nullopt : plans.collective(plans[0])) {
    raise(latency_bound(cluster, *first), "the latency to the farthest rank");
  }
  std::vector<CallBound> calls(plans.initial().size());
  for (const Enclosure enclosure : {Enclosure::gpu, Enclosure::nvlink_domain, Enclosure::leaf}) {
    const Pieces pieces = cut_into_pieces(cluster, enclosure);
    Seconds longest{};
    for (const std::uint32_t group : folding.groups.first_member) {
      for (const PlanId id : plans.of_group(group)) {
        const Seconds once = calls[id].raise(pieces, plans, plans[id]);
        longest = std::max(longest, once * plans[id].use.calls * plans.workload().iterations);
      }
    }
    raise(longest, fmt::format("the bandwidth in and out of each {}",
                               enclosure_names.at(static_cast<std::size_t>(enclosure))));
  }
  if (!plans.workload().is_one_call()) {
    raise(longest_chain(cluster, plans, folding, calls), "its longest chain of compute and calls");
  }
  return bound;
}

}  // namespace collsim
