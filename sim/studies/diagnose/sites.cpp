#include "sim/studies/diagnose/sites.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "sim/engine/network.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

using ConnectionEnds = std::set<std::pair<Participant, Participant>>;

/// By cable. Of parallel cables a fault names the first, so it takes their connections.
std::map<CableId, ConnectionEnds> connections_by_cable(const Scenario& scenario,
                                                       const Schedule& schedule) {
  const Cluster& cluster = *scenario.cluster;
  std::map<std::pair<VertexId, VertexId>, CableId> first_between;
  std::vector<CableId> first_of;
  first_of.reserve(cluster.cables.size());
  for (const Cable& cable : cluster.cables) {
    first_of.push_back(
        first_between.emplace(std::minmax(cable.a, cable.b), first_of.size()).first->second);
  }
  const ReducedTopology topology{
      cluster, {{schedule.participants.begin() + schedule.ranks, schedule.participants.end()}}};
  Network network{topology, {}, schedule.efficiency};
  const Draws draws{scenario.seed, 0};
  std::map<CableId, ConnectionEnds> connections;
  Path path;
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    const Connection& connection = schedule.connections[id];
    if (connection.is_local()) continue;
    network.route(path, schedule, id, draws);
    for (const Load& load : path.loads)
      connections[first_of[load.link / 2]].emplace(connection.from, connection.to);
  }
  return connections;
}

RailSlot rail_slot_of(const Cluster& cluster, VertexId vertex) {
  if (!cluster.is_gpu(vertex)) return {};
  const auto& gpus = cluster.node(vertex).gpus;
  return {cluster.node_of[vertex], std::ranges::find(gpus, vertex) - gpus.begin()};
}

/// What a fault leaves behind: ranks that end last, ranks that end first or join late, and a step
/// in the times between neighbours.
using Clues = std::array<double, 3>;

Clues clues_at(const Site& site, const Profile& residual, double median, double lowest) {
  // A late rank that was not seen is as likely as the likeliest that was.
  const double unseen = site.hypothesis.kind == FaultHypothesis::Kind::late_rank ? lowest : median;
  const auto at = [&](Participant who) {
    return who < residual.by_rank.size() ? residual.by_rank[who].value_or(unseen) : median;
  };
  Clues sums{};
  for (const auto& [from, to] : site.connections) {
    sums[0] += std::abs(at(to) - at(from));
    sums[1] += at(to) + at(from);
    sums[2] += at(from) - at(to);
  }
  for (double& sum : sums) sum /= site.connections.size();
  return sums;
}

}  // namespace

std::vector<Family> families_of(const Scenario& scenario, const Schedule& schedule) {
  using enum FaultHypothesis::Kind;
  const Cluster& cluster = *scenario.cluster;
  std::vector<ConnectionEnds> touching(schedule.participants.size());
  for (const Connection& connection : schedule.connections) {
    if (connection.is_local()) continue;
    touching[connection.from].emplace(connection.to, connection.from);
    touching[connection.to].emplace(connection.from, connection.to);
  }
  const bool can_be_slow = reduces(lone_collective(scenario.workload)->op) &&
                           (scenario.nccl || cluster.reduce_bandwidth != unlimited);
  std::map<std::tuple<FaultHypothesis::Kind, Medium, Role, Role>, Family> families;
  for (Participant rank = 0; rank < schedule.ranks; ++rank) {
    for (const auto kind : {late_rank, slow_rank}) {
      if (touching[rank].empty() || (kind == slow_rank && !can_be_slow)) continue;
      families[{kind, {}, {}, {}}].push_back({{kind, schedule.participants[rank]},
                                              {touching[rank].begin(), touching[rank].end()},
                                              rail_slot_of(cluster, schedule.participants[rank])});
    }
  }
  for (const auto& [id, connections] : connections_by_cable(scenario, schedule)) {
    const Cable& cable = cluster.cables[id];
    families[{slow_cable, cable.medium, cluster.vertices[cable.a].role,
              cluster.vertices[cable.b].role}]
        .push_back({{slow_cable, forward(id)},
                    {connections.begin(), connections.end()},
                    rail_slot_of(cluster, cluster.is_gpu(cable.a) ? cable.a : cable.b)});
  }
  std::vector<Family> all;
  all.reserve(families.size());
  for (auto& [key, family] : families) all.push_back(std::move(family));
  return all;
}

std::vector<LinkId> equals_of(const Cluster& cluster, LinkId link) {
  const ReducedTopology topology{cluster};
  const auto ends = [&](LinkId one) { return std::pair{cluster.source(one), cluster.target(one)}; };
  const auto groups = [&](LinkId one) {
    return std::pair{topology.group_of(cluster.source(one)),
                     topology.group_of(cluster.target(one))};
  };
  std::set named{ends(link)};
  std::vector<LinkId> equals;
  for (LinkId other = 0; other < cluster.links(); ++other) {
    if (other / 2 != link / 2 && groups(other) == groups(link) &&
        named.insert(ends(other)).second) {
      equals.push_back(other);
    }
  }
  return equals;
}

std::vector<std::size_t> by_promise(const Family& family, const Profile& residual) {
  const double median = residual.median();
  const double lowest = residual.lowest();
  std::vector<Clues> clues;
  for (const Site& site : family) clues.push_back(clues_at(site, residual, median, lowest));
  std::array<std::vector<std::size_t>, std::tuple_size_v<Clues>> orders;
  for (std::size_t clue = 0; clue < orders.size(); ++clue) {
    orders[clue].resize(family.size());
    std::iota(orders[clue].begin(), orders[clue].end(), 0);
    std::ranges::stable_sort(orders[clue], std::greater{},
                             [&](auto site) { return clues[site][clue]; });
  }
  std::vector<std::size_t> merged;
  std::vector<bool> listed(family.size());
  for (std::size_t place = 0; place < family.size(); ++place) {
    for (const auto& order : orders) {
      if (!listed[order[place]]) merged.push_back(order[place]);
      listed[order[place]] = true;
    }
  }
  return merged;
}

std::vector<std::size_t> neighbours_by_promise(const Family& family, const Site& site,
                                               const Profile& residual) {
  // A rank's connections all lead to it, so for ranks these are the peers that it talks to.
  std::set<Participant> near;
  for (const auto& [from, to] : site.connections) near.insert({from, to});
  auto order = by_promise(family, residual);
  std::erase_if(order, [&](std::size_t other) {
    return std::ranges::none_of(family[other].connections,
                                [&](const auto& ends) { return near.contains(ends.second); });
  });
  return order;
}

std::vector<std::size_t> sharing(std::int64_t RailSlot::* coordinate, const Family& family,
                                 const Site& site, std::vector<std::size_t> order) {
  std::erase_if(order, [&](std::size_t other) {
    return family[other].slot.*coordinate != site.slot.*coordinate;
  });
  return order;
}

std::vector<std::size_t> by_likeness(const Family& family, const Site& site,
                                     const Profile& profile) {
  const double median = profile.median();
  const Clues own = clues_at(site, profile, median, median);
  std::vector<double> distances;
  for (const Site& other : family) {
    const Clues clues = clues_at(other, profile, median, median);
    const Clues apart{clues[0] - own[0], clues[1] - own[1], clues[2] - own[2]};
    // Twin ranks may have unlike peers, so only their own times are compared.
    distances.push_back(site.hypothesis.is_rank() ? std::abs(apart[1] - apart[2])
                                                  : std::hypot(apart[0], apart[1], apart[2]));
  }
  std::vector<std::size_t> order(family.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t other) { return distances[other]; });
  return order;
}

}  // namespace collsim
