#include <gtest/gtest.h>

#include <array>
#include <utility>

#include "tests/topologies/blueprints.hpp"
#include "topologies/survey.hpp"

namespace collsim::blueprints {
namespace {

using TierCounts = std::array<std::int64_t, 3>;

TierCounts leaves_spines_cores(const Blueprint& blueprint) {
  const Survey counts = survey(build_cluster(blueprint));
  return {counts.leaves, counts.spines, counts.cores};
}

// From 64 nodes up, these are the counts of NVIDIA's DGX SuperPOD reference architecture.
TEST(Clos, RailOptimizedHasTheSwitchesOfASuperPod) {
  const auto superpod = [](int nodes) {
    return leaves_spines_cores(dgx(NetworkType::rail_optimized, nodes));
  };
  EXPECT_EQ(superpod(32), (TierCounts{8, 4, 0}));
  EXPECT_EQ(superpod(64), (TierCounts{16, 8, 0}));
  EXPECT_EQ(superpod(128), (TierCounts{32, 16, 0}));
  EXPECT_EQ(superpod(256), (TierCounts{64, 32, 0}));
  EXPECT_EQ(superpod(512), (TierCounts{128, 128, 64}));
}

TEST(Clos, RailOptimizedPutsNicKOfAUnitOnItsLeafK) {
  const Cluster cluster = build_cluster(dgx(NetworkType::rail_optimized, 33));
  EXPECT_EQ(cables_between(cluster, "node31.gpu5", "leaf5"), 1);
  EXPECT_EQ(cables_between(cluster, "node32.gpu5", "leaf13"), 1);
  // 16 leaves share a spine's 64 ports, the part-filled ones too.
  EXPECT_EQ(cables_between(cluster, "leaf13", "spine7"), 4);
}

// A fat tree of k-port switches has k^2/2 leaves, as many spines and k^2/4 cores for k^3/4 hosts.
TEST(Clos, AFullFatTreeHasTheTextbookCounts) {
  EXPECT_EQ(leaves_spines_cores(plain(NetworkType::fat_tree, 16, 4)), (TierCounts{8, 8, 4}));
  EXPECT_EQ(leaves_spines_cores(plain(NetworkType::fat_tree, 128, 8)), (TierCounts{32, 32, 16}));
  // A fourth tier: three of 16 switches and a top one of 8.
  EXPECT_EQ(leaves_spines_cores(plain(NetworkType::fat_tree, 32, 4)), (TierCounts{16, 16, 24}));
}

TEST(Clos, NicsThatFitOneSwitchNeedNoSpine) {
  EXPECT_EQ(leaves_spines_cores(plain(NetworkType::fat_tree, 64)), (TierCounts{1, 0, 0}));
  EXPECT_EQ(leaves_spines_cores(plain(NetworkType::fat_tree, 65)), (TierCounts{3, 2, 0}));
  EXPECT_EQ(leaves_spines_cores(dgx(NetworkType::rail_only, 64)), (TierCounts{8, 0, 0}));
}

TEST(Clos, AFatTreeKeepsANodeOnOneLeaf) {
  const Cluster cluster = build_cluster(dgx(NetworkType::fat_tree, 9));
  EXPECT_EQ(cables_between(cluster, "node3.gpu7", "leaf0"), 1);
  EXPECT_EQ(cables_between(cluster, "node4.gpu0", "leaf1"), 1);
}

TEST(Clos, RailOnlyHasAFabricForEachRail) {
  const Cluster cluster = build_cluster(dgx(NetworkType::rail_only, 128));
  // A rail has 4 leaves and 2 spines; leaves are numbered unit by unit.
  EXPECT_EQ(cables_between(cluster, "leaf0", "spine1"), 16);
  EXPECT_EQ(cables_between(cluster, "leaf8", "spine1"), 16);
  EXPECT_EQ(cables_between(cluster, "leaf1", "spine1"), 0);
  EXPECT_EQ(cables_between(cluster, "leaf1", "spine2"), 16);
}

TEST(Clos, OversubscriptionDividesTheBisection) {
  for (const double ratio : {1, 2, 4}) {
    Blueprint blueprint = plain(NetworkType::leaf_spine, 64, 32);
    blueprint.network->nodes_per_leaf = 16;
    blueprint.network->above_leaves.oversubscription = ratio;
    const Survey counts = survey(build_cluster(blueprint));
    EXPECT_EQ(counts.leaves, 4);
    EXPECT_EQ(counts.oversubscription, ratio);
    EXPECT_EQ(counts.bisection, 50_GBps * 32 / ratio);
  }
}

TEST(Clos, ALeafSplitsItsPortsToGiveTheExactRatio) {
  // 32 down and 16 up, 48 and 16, 32 and 8, 56 and 8.
  for (const auto& [ratio, nics] : {std::pair{2, 32}, {3, 48}, {4, 32}, {7, 56}}) {
    Blueprint blueprint = plain(NetworkType::fat_tree, 672);
    blueprint.network->above_leaves.oversubscription = ratio;
    const Survey counts = survey(build_cluster(blueprint));
    EXPECT_EQ(counts.leaves, 672 / nics);
    EXPECT_EQ(counts.oversubscription, ratio);
  }
}

TEST(Clos, UpperTiersTakeTheirOwnSpeedAndRatio) {
  Blueprint blueprint = plain(NetworkType::fat_tree, 64, 8);
  blueprint.network->link.latency = Duration{500};
  blueprint.network->above_spines = {.oversubscription = 2, .bandwidth = 100_GBps};
  const Cluster cluster = build_cluster(blueprint);
  EXPECT_EQ(cluster.cables.back().spec, (LinkSpec{100_GBps, Duration{500}}));
  EXPECT_EQ(survey(cluster).oversubscription, 1);
  EXPECT_EQ(survey(cluster).bisection, 50_GBps * 32 / 2);
}

TEST(Clos, SharpMarksTheNetworksSwitchesAlone) {
  Blueprint blueprint = dgx(NetworkType::rail_optimized, 2);
  blueprint.network->sharp.emplace();
  for (const Vertex& vertex : build_cluster(blueprint).vertices) {
    EXPECT_EQ(vertex.reduces, vertex.role >= Role::leaf) << vertex.name;
  }
}

}  // namespace
}  // namespace collsim::blueprints
