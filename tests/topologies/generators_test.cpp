#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <string>

#include "tests/topologies/blueprints.hpp"
#include "topologies/invalid_config.hpp"
#include "topologies/survey.hpp"

namespace collsim::blueprints {
namespace {

using testing::HasSubstr;

TEST(Nodes, ARackIsOneDomainWithOneNvswitchAndNoNics) {
  const Cluster cluster = build_cluster({.nodes = 18,
                                         .node = {.gpus = 4, .nics = 4, .nvlink = {900_GBps}},
                                         .nodes_per_nvlink_domain = 18});
  EXPECT_EQ(cluster.vertices.size(), 72 + 1);
  EXPECT_EQ(cables_between(cluster, "node17.gpu3", "nvswitch0"), 1);
  EXPECT_EQ(cluster.node(71).domain, 0);
  EXPECT_TRUE(cluster.node(71).nics.empty());
  EXPECT_EQ(survey(cluster).bisection, 900_GBps * 36);
}

TEST(Nodes, AMeshSharesAGpusLinksAmongItsPeersUpToTheWiring) {
  const auto pair_bandwidth = [](int gpus, Bandwidth wiring) {
    const Cluster cluster = build_cluster({.node = {.gpus = gpus,
                                                    .interconnect = Interconnect::mesh,
                                                    .nvlink = {448_GBps},
                                                    .mesh_link_bandwidth = wiring}});
    EXPECT_EQ(cluster.cables.size(), gpus * (gpus - 1) / 2);
    return cluster.cables.front().spec.bandwidth;
  };
  EXPECT_EQ(pair_bandwidth(8, unlimited), 64_GBps);
  EXPECT_EQ(pair_bandwidth(2, unlimited), 448_GBps);
  EXPECT_EQ(pair_bandwidth(2, 64_GBps), 64_GBps);
}

TEST(Nodes, GpusShareANicOverPcie) {
  Blueprint blueprint = dgx(NetworkType::single_switch, 2);
  blueprint.node.nics = 4;
  blueprint.network->link.latency = Duration{1000};
  const Cluster cluster = build_cluster(blueprint);
  EXPECT_EQ(cables_between(cluster, "node1.gpu4", "node1.nic2"), 1);
  EXPECT_EQ(cables_between(cluster, "node1.gpu5", "node1.nic2"), 1);
  const Nic& nic = cluster.nodes[1].nics[2];
  EXPECT_EQ(cluster.name(nic.gpu), "node1.gpu4");
  EXPECT_EQ(cluster.name(cluster.cables[nic.cable].a), "node1.nic2");
  for (const Cable& cable : cluster.cables) {
    if (cable.medium != Medium::pcie) continue;
    EXPECT_EQ(cable.spec, LinkSpec{50_GBps});
  }
  EXPECT_EQ(survey(cluster).cables, 16 + 8);  // NVLink and NICs
  EXPECT_EQ(survey(cluster).bisection, 50_GBps * 4);
}

TEST(Nodes, AGpuCanHaveSeveralNics) {
  Blueprint blueprint = dgx(NetworkType::single_switch, 2);
  blueprint.node.nics = 32;
  EXPECT_EQ(cables_between(build_cluster(blueprint), "node1.gpu7", "leaf0"), 4);
}

TEST(Torus, IsACubeByDefaultAndWrapsAround) {
  const Cluster cluster = build_cluster(plain(NetworkType::torus, 64));
  EXPECT_EQ(cluster.cables.size(), 3 * 64);
  for (const char* neighbour : {"node1", "node3", "node4", "node12", "node16", "node48"}) {
    EXPECT_EQ(cables_between(cluster, "node0.gpu0", std::string{neighbour} + ".gpu0"), 1);
  }
  EXPECT_EQ(survey(cluster).bisection, 50_GBps * 2 * 16);  // a cut crosses each of 16 rings twice
}

TEST(Torus, ARingOfTwoIsOneCableAndARingOfOneIsNone) {
  Blueprint blueprint = plain(NetworkType::torus, 10);
  blueprint.network->dimensions = {2, 1, 5};
  EXPECT_EQ(build_cluster(blueprint).cables.size(), 5 + 10);
}

TEST(FullMesh, JoinsEveryPairOnEveryRail) {
  const Cluster cluster = build_cluster(dgx(NetworkType::full_mesh, 4));
  EXPECT_EQ(cables_between(cluster, "node0.gpu5", "node3.gpu5"), 1);
  EXPECT_EQ(cables_between(cluster, "node0.gpu5", "node3.gpu4"), 0);
  EXPECT_TRUE(cluster.nodes[0].nics.empty());
  EXPECT_EQ(survey(cluster).bisection, 50_GBps * 8 * 2 * 2);
}

// The example of Kim et al.: p = h = 2 and a = 4 give 9 groups and 72 nodes on 7-port switches.
TEST(Dragonfly, TheLargestHasOneCableBetweenEachPairOfGroups) {
  Blueprint blueprint = plain(NetworkType::dragonfly, 72, 7);
  blueprint.network->nodes_per_leaf = 2;
  blueprint.network->leaves_per_group = 4;
  const Cluster cluster = build_cluster(blueprint);
  const VertexId first_leaf = vertex_named(cluster, "leaf0");
  std::array<std::array<int, 9>, 9> between_groups{};
  for (const Cable& cable : cluster.cables) {
    if (cluster.is_gpu(cable.a)) continue;
    ++between_groups.at((cable.a - first_leaf) / 4).at((cable.b - first_leaf) / 4);
  }
  for (int a = 0; a < 9; ++a) {
    EXPECT_EQ(between_groups.at(a).at(a), 6);
    for (int b = a + 1; b < 9; ++b) EXPECT_EQ(between_groups.at(a).at(b), 1);
  }
}

/// The key, the problem and the hint.
std::string refusal_of(const Blueprint& blueprint, const ClusterLimits& limits = {}) {
  try {
    build_cluster(blueprint, limits);
  } catch (const InvalidConfig& refusal) {
    return refusal.key + ": " + refusal.what() + "; " + refusal.hint;
  }
  return "built";
}

TEST(Refusals, ALimitIsNamedWithItsFlag) {
  EXPECT_THAT(refusal_of(plain(NetworkType::fat_tree, 9), {.gpus = 8}),
              AllOf(HasSubstr("cluster.nodes:"), HasSubstr("of 8"), HasSubstr("--max-gpus 9")));
  EXPECT_THAT(refusal_of(plain(NetworkType::full_mesh, 1'000'000)), HasSubstr("--max-links"));
}

TEST(Refusals, HugeCountsDoNotOverflow) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  EXPECT_THAT(refusal_of(dgx(NetworkType::fat_tree, most), {most, most}), HasSubstr("--max-gpus"));
  for (const NetworkType type : {NetworkType::single_switch, NetworkType::rail_optimized,
                                 NetworkType::rail_only, NetworkType::torus}) {
    Blueprint blueprint = dgx(type, 100'000);
    blueprint.node.nics = std::numeric_limits<int>::max();
    EXPECT_THAT(refusal_of(blueprint, {most, most}), HasSubstr("--max-links"));
  }
}

TEST(Refusals, SwitchesMustHaveThePorts) {
  const auto about_ports = HasSubstr("cluster.network.switch_ports:");
  EXPECT_THAT(refusal_of(plain(NetworkType::leaf_spine, 33, 8)),
              AllOf(about_ports, HasSubstr("9 leaves"), HasSubstr("fat_tree")));
  EXPECT_THAT(refusal_of(dgx(NetworkType::fat_tree, 2, 8)), about_ports);
  EXPECT_THAT(refusal_of(plain(NetworkType::fat_tree, 100, 3)), about_ports);
  EXPECT_THAT(refusal_of(plain(NetworkType::dragonfly, 1000, 8)), about_ports);
}

TEST(Refusals, WhatIsMissingOrDoesNotAddUpIsNamed) {
  EXPECT_THAT(refusal_of({.nodes = 2}), HasSubstr("need a network"));
  EXPECT_THAT(refusal_of({.nodes = 0}), HasSubstr("cluster.nodes:"));
  EXPECT_THAT(refusal_of({.node = {.gpus = 2}}), HasSubstr("cluster.node:"));
  Blueprint torus = plain(NetworkType::torus, 10);
  torus.network->dimensions = {3, 3};
  EXPECT_THAT(refusal_of(torus), HasSubstr("cluster.network.dimensions:"));
}

}  // namespace
}  // namespace collsim::blueprints
