#include "sim/runtime/contested_links.hpp"

#include <algorithm>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Calls in one lane follow each other: those of a group, and those of a GPU's stream.
struct Demand {
  std::uint64_t lane = 0;
  Bandwidth rate;
};

/// By membership.
std::vector<std::uint32_t> streams_of(const RankProgram& program) {
  std::vector<std::uint32_t> streams;
  for (std::uint32_t stream = 0; stream < program.streams.size(); ++stream) {
    for (const Op& op : program.streams[stream]) {
      if (op.communication == Op::computes) continue;
      streams.resize(std::max<std::size_t>(streams.size(), op.membership + 1));
      streams[op.membership] = stream;
    }
  }
  return streams;
}

/// By link. A link at one of the call's own GPUs takes that GPU's stream for its lane.
Jagged<Demand> demands_on_links(const TrialSetup& setup, const CallRoutes& routes) {
  const Cluster& cluster = setup.network.cluster();
  const Roster& roster = setup.plans.roster();
  std::unordered_map<const RankProgram*, std::vector<std::uint32_t>> streams;
  for (const Roster::PlacedWorker& worker : roster.workers) {
    if (!streams.contains(worker.program)) streams[worker.program] = streams_of(*worker.program);
  }
  std::vector<std::uint64_t> lane_at(cluster.vertices.size());  // for the members of one group
  return Jagged<Demand>::filed(cluster.links(), [&](const auto& file) {
    for (PlanId id = 0; id < setup.plans.all().size(); ++id) {
      const std::uint32_t group = setup.plans[id].use.group;
      for (const auto [worker, membership] : roster.members[group]) {
        const Roster::PlacedWorker& placed = roster.workers[worker];
        lane_at[placed.gpu] = hash_of(worker, streams[placed.program][membership]);
      }
      const CallProfile& profile = *routes.calm(id).profile;
      routes.calm(id).each_load([&](LinkId link, double bytes) {
        const std::uint64_t own =
            std::max(lane_at[cluster.source(link)], lane_at[cluster.target(link)]);
        file(link, {own != 0 ? own : group,
                    routes.is_exposed(id) ? unlimited : profile.rate() * (bytes / profile.bytes)});
      });
      for (const VertexId gpu : setup.plans[id].gpus()) lane_at[gpu] = 0;
    }
  });
}

}  // namespace

std::vector<bool> contested_links(const TrialSetup& setup, const CallRoutes& routes) {
  constexpr double summing_error = 1e-9;
  Network& network = setup.network;
  std::vector<bool> contested(network.cluster().links(), routes.may_reroute());
  for (const Path& path : network.route_traffic(setup.draws, true)) {
    for (const Load& load : path.loads) contested[load.link] = true;
  }
  Jagged<Demand> demands = demands_on_links(setup, routes);
  for (LinkId link = 0; link < contested.size(); ++link) {
    const std::span<Demand> own = demands[link];
    std::ranges::sort(own, std::greater{},
                      [](const Demand& one) { return std::pair{one.lane, one.rate}; });
    Bandwidth wanted;
    int lanes = 0;
    for (std::size_t at = 0; at < own.size(); ++at) {
      if (at > 0 && own[at].lane == own[at - 1].lane) continue;
      wanted = wanted + own[at].rate;
      ++lanes;
    }
    if (lanes > 1 && wanted > network.capacities()[link] * (1 + summing_error))
      contested[link] = true;
  }
  return contested;
}

}  // namespace collsim
