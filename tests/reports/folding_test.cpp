#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "reports/pages/cluster_fold.hpp"
#include "reports/pages/run_timeline.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using ::testing::ElementsAre;

FoldedTimeline timeline_of(const std::string& yaml, const std::vector<VertexId>& faulty = {}) {
  const Scenario scenario = scenario_of(yaml);
  return fold_timeline(scenario, run_scenario(scenario, {.explain = true, .keep_details = true}),
                       faulty);
}

double share_of_run(const TimelineRow& row, Doing doing) {
  const auto& shares = row.shares.at(static_cast<std::size_t>(doing));
  return std::accumulate(shares.begin(), shares.end(), 0.0) / timeline_slots;
}

TEST(Folding, ARowIsCutEvenlyAndAroundWhatStandsApart) {
  const std::vector<Stretch> apart{{5, 6}};
  EXPECT_THAT(fold_row(10, 4, apart), ElementsAre(Stretch{0, 4}, Stretch{4, 5}, Stretch{5, 6},
                                                  Stretch{6, 8}, Stretch{8, 10}));
}

TEST(Folding, GpusFoldByNodeAndOneNodeStandsApart) {
  const Scenario scenario = scenario_of(R"(
cluster: {nodes: 128, node: dgx-h100, network: {type: rail_optimized, bandwidth: 400 Gb/s}}
collective: {op: all_reduce, size: 1 MB})");
  const std::vector<VertexId> apart{77 * 8 + 3};
  const FoldedCluster folded = fold_cluster(*scenario.cluster, apart);
  // 16 boxes of 8 nodes, of which 72-79 is cut in three. The 32 leaves stay as they are.
  EXPECT_EQ(std::ranges::count(folded.boxes, Role::gpu, &FoldedBox::role), 18);
  EXPECT_EQ(std::ranges::count(folded.boxes, Role::leaf, &FoldedBox::role), 32);
  EXPECT_EQ(folded.boxes[folded.box_of[apart[0]]].places, (Stretch{77 * 8, 78 * 8}));
  EXPECT_EQ(folded.boxes[folded.box_of[0]].places, (Stretch{0, 64}));
}

TEST(Folding, ALateRankKeepsItsRowWhileTheOthersWait) {
  // A ring of 128 sends 254 chunks of 1 kB, at 1 us each: as long as rank 41 is late.
  const FoldedTimeline timeline = timeline_of(R"(
cluster: {nodes: 128, network: {type: single_switch, bandwidth: 1 GB/s, latency: 0}}
collective: {op: all_reduce, algorithm: ring, size: 128 kB}
faults: [{rank: 41, delay: 254 us}])",
                                              {41});
  ASSERT_EQ(timeline.rows.size(), 34);  // 32 of four ranks, and 40-43 cut in three
  const TimelineRow& late = timeline.rows[11];
  EXPECT_EQ(late.workers, (Stretch{41, 42}));
  EXPECT_TRUE(late.faulty);
  EXPECT_NEAR(share_of_run(late, Doing::waiting), 0, 1e-9);
  EXPECT_NEAR(share_of_run(late, Doing::communicating), 0.5, 1e-9);
  EXPECT_EQ(timeline.rows[0].label, "node0–node3");
  EXPECT_NEAR(share_of_run(timeline.rows[0], Doing::waiting), 0.5, 1e-9);
  EXPECT_EQ(timeline.path.front().row, 11);
  EXPECT_EQ(timeline.path.front().span.end, std::chrono::microseconds{254});
}

TEST(Folding, StepsShowComputeWaitingAndCommunication) {
  // Rank 1 computes for 2 ms and rank 0 for 1. Then each sends 1 MB twice, in 2 ms.
  const FoldedTimeline timeline = timeline_of(R"(
cluster: {nodes: 2, network: {type: single_switch, bandwidth: 1 GB/s, latency: 0}}
steps: [{compute: 1 ms}, {collective: {op: all_reduce, algorithm: ring, size: 2 MB}}]
faults: [{rank: 1, slowdown: 2}])");
  EXPECT_NEAR(share_of_run(timeline.rows[0], Doing::computing), 0.25, 1e-9);
  EXPECT_NEAR(share_of_run(timeline.rows[0], Doing::waiting), 0.25, 1e-9);
  EXPECT_NEAR(share_of_run(timeline.rows[0], Doing::communicating), 0.5, 1e-9);
  EXPECT_NEAR(share_of_run(timeline.rows[1], Doing::computing), 0.5, 1e-9);
}

}  // namespace
}  // namespace collsim
