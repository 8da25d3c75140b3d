#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "tests/dice.hpp"
#include "topologies/routing/router.hpp"

namespace collsim {
namespace {

Cluster unwired(int gpus, int switches, Routing routing) {
  Cluster cluster{.routing = routing};
  cluster.vertices.resize(gpus);
  cluster.vertices.resize(gpus + switches, {.role = Role::leaf});
  for (VertexId gpu = 0; gpu < static_cast<VertexId>(gpus); ++gpu) {
    cluster.nodes.push_back({.gpus = {gpu}, .domain = gpu});
    cluster.node_of.push_back(gpu);
  }
  return cluster;
}

void wire(Cluster& cluster, VertexId a, VertexId b, Bandwidth bandwidth = 10_GBps) {
  cluster.cables.push_back({.a = a, .b = b, .spec = {.bandwidth = bandwidth}});
}

/// Connected, with parallel cables, GPUs in the way, and twin switches for the fabric to merge.
Cluster tangle(Dice& dice, Routing routing) {
  const int gpus = dice.between(2, 6);
  const int switches = dice.between(0, 7);
  const int vertices = gpus + switches;
  Cluster cluster = unwired(gpus, switches, routing);
  const auto any_width = [&] { return dice.one_in(3) ? 25_GBps : 10_GBps; };
  for (int at = vertices - 2; at >= 0; --at) {
    wire(cluster, at, dice.between(at + 1, vertices - 1), any_width());
  }
  for (int extra = dice.between(0, 8); extra > 0; --extra) {
    const auto ends = dice.some_below(vertices, 2);
    wire(cluster, ends[0], ends[1], any_width());
  }
  for (int twins = switches == 0 ? 0 : dice.between(0, 4); twins > 0; --twins) {
    const VertexId model = dice.between(gpus, vertices - 1);
    const VertexId twin = cluster.vertices.size();
    cluster.vertices.push_back({.role = Role::leaf});
    for (LinkId link = cluster.links(); link-- > 0;) {
      if (cluster.source(link) != model) continue;
      wire(cluster, twin, cluster.target(link), cluster.cable_of(link).spec.bandwidth);
    }
  }
  return cluster;
}

struct BestRoute {
  std::size_t links = 0;
  Bandwidth width;
};

/// Breadth first, keeping the widest way to each vertex.
std::optional<BestRoute> plain_search(const Cluster& cluster, const DamageMap& down, VertexId from,
                                      VertexId to, bool through_gpus) {
  std::map<VertexId, BestRoute> best{{from, {0, unlimited}}};
  for (std::size_t level = 0; level < cluster.vertices.size(); ++level) {
    for (LinkId link = 0; link < cluster.links(); ++link) {
      const auto here = best.find(cluster.source(link));
      if (down.contains(link) || here == best.end() || here->second.links != level) continue;
      if (level > 0 && !through_gpus && cluster.is_gpu(here->first)) continue;
      BestRoute& next = best.try_emplace(cluster.target(link), BestRoute{level + 1}).first->second;
      if (next.links != level + 1) continue;
      const Bandwidth own = cluster.cable_of(link).spec.bandwidth;
      next.width = std::max(next.width, std::min(here->second.width, own));
    }
  }
  return best.contains(to) ? std::optional{best[to]} : std::nullopt;
}

/// Routes between all GPUs of random clusters, half of them with links down, and hands
/// `test(fabric, connection, route, best)` those that exist.
template <class Test>
void for_each_random_route(Routing routing, const Test& test) {
  for (int seed = 0; seed < 300 && !testing::Test::HasFailure(); ++seed) {
    Dice dice(seed);
    const Cluster cluster = tangle(dice, routing);
    Distinctions distinctions;
    DamageMap down;
    for (const LinkId link : dice.some_below(cluster.links(), 2 * (seed % 2))) {
      distinctions.links.push_back(link);
      down[link] = {.share = 0};
    }
    const ReducedTopology topology{cluster, distinctions};
    Router healthy{topology};
    Router router{topology, down};
    for (VertexId pair = 0; pair < cluster.gpus() * cluster.gpus(); ++pair) {
      const RouteRequest ends{pair / cluster.gpus(), pair % cluster.gpus(), hash_of(seed, pair)};
      if (ends.from == ends.to) continue;
      SCOPED_TRACE(testing::Message{} << "seed " << seed << ": " << ends.from << " to " << ends.to);
      const bool through_gpus = !plain_search(cluster, {}, ends.from, ends.to, false);
      const auto best = plain_search(cluster, down, ends.from, ends.to, through_gpus);
      Route route;
      ASSERT_EQ(router.extend(route, ends, healthy.reach_between(ends.from, ends.to)),
                best.has_value());
      if (!best) continue;
      EXPECT_EQ(route.path.size(), best->links);
      for (const Load& load : route.loads) EXPECT_FALSE(down.contains(load.link));
      test(topology, ends, route, *best);
    }
  }
}

TEST(Routing, EcmpTakesOneOfTheWidestShortestRoutes) {
  for_each_random_route(Routing::ecmp, [](const ReducedTopology& topology, const RouteRequest& ends,
                                          const Route& route, const BestRoute& best) {
    VertexId at = ends.from;
    Bandwidth width = unlimited;
    for (const auto [link, fraction] : route.loads) {
      EXPECT_EQ(topology.cluster().source(link), at);
      EXPECT_EQ(fraction, 1);
      at = topology.cluster().target(link);
      width = std::min(width, topology.cluster().cable_of(link).spec.bandwidth);
    }
    EXPECT_EQ(at, ends.to);
    EXPECT_EQ(width, best.width);
  });
}

/// How many equal links a spread message's load stands for.
double links_like(const ReducedTopology& topology, LinkId link) {
  const GroupId group = topology.group_of(topology.cluster().source(link));
  const auto bundles = topology.bundles(group);
  const auto bundle = std::ranges::find(bundles, link, &Bundle::link);
  return bundle == bundles.end() ? 0 : bundle->ports * topology.members(group);
}

TEST(Routing, ASpreadMessageIsConservedOnShortestRoutes) {
  for_each_random_route(Routing::adaptive,
                        [](const ReducedTopology& topology, const RouteRequest& ends,
                           const Route& route, const BestRoute& best) {
                          std::map<GroupId, double> surplus{{ends.from, 1}, {ends.to, -1}};
                          double links_crossed = 0;
                          for (const auto [link, fraction] : route.loads) {
                            const double carried = fraction * links_like(topology, link);
                            surplus[topology.group_of(topology.cluster().source(link))] -= carried;
                            surplus[topology.group_of(topology.cluster().target(link))] += carried;
                            links_crossed += carried;
                          }
                          for (const auto& [group, left] : surplus)
                            EXPECT_NEAR(left, 0, 1e-12) << "group " << group;
                          EXPECT_NEAR(links_crossed, best.links, 1e-12);
                        });
}

/// GPUs 0 and 1 on leaves 2 and 3, joined by a spine for each of the widths that lead down to 3.
Cluster spines_of(const std::vector<Bandwidth>& widths, Routing routing) {
  Cluster cluster = unwired(2, 2 + static_cast<int>(widths.size()), routing);
  wire(cluster, 0, 2);
  wire(cluster, 1, 3);
  for (VertexId spine = 0; spine < widths.size(); ++spine) {
    wire(cluster, 2, 4 + spine);
    wire(cluster, 4 + spine, 3, widths[spine]);
  }
  return cluster;
}

/// What share of many connections from GPU 0 to GPU 1 each vertex receives.
std::vector<double> shares_received(const Cluster& cluster, int connections) {
  const ReducedTopology topology{cluster};
  Router router{topology};
  std::vector<double> shares(cluster.vertices.size());
  for (int number = 0; number < connections; ++number) {
    Route route;
    router.extend(route, {0, 1, hash_of(number)}, Reach::network);
    for (const auto [link, part] : route.loads) shares[cluster.target(link)] += part / connections;
  }
  return shares;
}

TEST(Routing, EcmpHashesEvenlyOverTheWidest) {
  const auto shares =
      shares_received(spines_of({10_GBps, 5_GBps, 10_GBps, 40_GBps}, Routing::ecmp), 9000);
  // Four standard deviations of a binomial count.
  for (const VertexId spine : {4, 6, 7}) EXPECT_NEAR(shares[spine], 1 / 3.0, 0.02) << spine;
  EXPECT_EQ(shares[5], 0);
}

TEST(Routing, AdaptiveSpreadsInProportionToEachRoutesNarrowestLink) {
  const auto shares = shares_received(spines_of({2_GBps, 4_GBps, 40_GBps}, Routing::adaptive), 1);
  EXPECT_DOUBLE_EQ(shares[4], 2 / 16.0);
  EXPECT_DOUBLE_EQ(shares[5], 4 / 16.0);
  EXPECT_DOUBLE_EQ(shares[6], 10 / 16.0);
}

}  // namespace
}  // namespace collsim
