#include "sim/studies/diagnosis/sites.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "sim/engine/network.hpp"

namespace collsim {
namespace {

using StreamEnds = std::set<std::pair<Participant, Participant>>;

/// By cable. Of parallel cables a fault names the first, so it takes their streams.
std::map<CableId, StreamEnds> streams_by_cable(const Scenario& scenario, const Schedule& schedule) {
  const Cluster& cluster = *scenario.cluster;
  std::map<std::pair<VertexId, VertexId>, CableId> first_between;
  std::vector<CableId> first_of;
  first_of.reserve(cluster.cables.size());
  for (const Cable& cable : cluster.cables) {
    first_of.push_back(
        first_between.emplace(std::minmax(cable.a, cable.b), first_of.size()).first->second);
  }
  const Fabric fabric{cluster, distinctions_for(schedule, {})};
  Network network{fabric, {}, schedule.efficiency};
  const Draws draws{scenario.seed, 0};
  std::map<CableId, StreamEnds> streams;
  Wire wire;
  for (StreamId id = 0; id < schedule.stream_count(); ++id) {
    const Stream& stream = schedule.streams[id];
    if (stream.is_local()) continue;
    network.lay(wire, schedule, id, draws);
    for (const Load& load : wire.loads)
      streams[first_of[load.link / 2]].emplace(stream.from, stream.to);
  }
  return streams;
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
  const double unseen = site.hunch.kind == Hunch::Kind::late_rank ? lowest : median;
  const auto at = [&](Participant who) {
    return who < residual.by_rank.size() ? residual.by_rank[who].value_or(unseen) : median;
  };
  Clues sums{};
  for (const auto& [from, to] : site.streams) {
    sums[0] += std::abs(at(to) - at(from));
    sums[1] += at(to) + at(from);
    sums[2] += at(from) - at(to);
  }
  for (double& sum : sums) sum /= site.streams.size();
  return sums;
}

}  // namespace

std::vector<Family> families_of(const Scenario& scenario, const Schedule& schedule) {
  using enum Hunch::Kind;
  const Cluster& cluster = *scenario.cluster;
  std::vector<StreamEnds> touching(schedule.participants.size());
  for (const Stream& stream : schedule.streams) {
    if (stream.is_local()) continue;
    touching[stream.from].emplace(stream.to, stream.from);
    touching[stream.to].emplace(stream.from, stream.to);
  }
  const bool can_be_slow = reduces(std::get<Collective>(scenario.workload).op) &&
                           (scenario.nccl || cluster.reduce_bandwidth != unlimited);
  std::map<std::tuple<Hunch::Kind, Medium, Role, Role>, Family> families;
  for (Participant rank = 0; rank < schedule.ranks; ++rank) {
    for (const auto kind : {late_rank, slow_rank}) {
      if (touching[rank].empty() || (kind == slow_rank && !can_be_slow)) continue;
      families[{kind, {}, {}, {}}].push_back({{kind, schedule.participants[rank]},
                                              {touching[rank].begin(), touching[rank].end()},
                                              rail_slot_of(cluster, schedule.participants[rank])});
    }
  }
  for (const auto& [id, streams] : streams_by_cable(scenario, schedule)) {
    const Cable& cable = cluster.cables[id];
    families[{slow_cable, cable.medium, cluster.vertices[cable.a].role,
              cluster.vertices[cable.b].role}]
        .push_back({{slow_cable, forward(id)},
                    {streams.begin(), streams.end()},
                    rail_slot_of(cluster, cluster.is_gpu(cable.a) ? cable.a : cable.b)});
  }
  std::vector<Family> all;
  all.reserve(families.size());
  for (auto& [key, family] : families) all.push_back(std::move(family));
  return all;
}

std::vector<LinkId> equals_of(const Cluster& cluster, LinkId link) {
  const Fabric fabric{cluster};
  const auto ends = [&](LinkId one) { return std::pair{cluster.source(one), cluster.target(one)}; };
  const auto groups = [&](LinkId one) {
    return std::pair{fabric.group_of(cluster.source(one)), fabric.group_of(cluster.target(one))};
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
  // A rank's streams all lead to it, so for ranks these are the peers that it talks to.
  std::set<Participant> near;
  for (const auto& [from, to] : site.streams) near.insert({from, to});
  auto order = by_promise(family, residual);
  std::erase_if(order, [&](std::size_t other) {
    return std::ranges::none_of(family[other].streams,
                                [&](const auto& ends) { return near.contains(ends.second); });
  });
  return order;
}

std::vector<std::size_t> sharing(std::int64_t RailSlot::* coordinate, const Family& family,
                                 const Site& site, std::vector<std::size_t> order) {
  std::erase_if(order, [&](std::size_t other) {
    return family[other].seat.*coordinate != site.seat.*coordinate;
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
    distances.push_back(site.hunch.is_rank() ? std::abs(apart[1] - apart[2])
                                             : std::hypot(apart[0], apart[1], apart[2]));
  }
  std::vector<std::size_t> order(family.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t other) { return distances[other]; });
  return order;
}

}  // namespace collsim
