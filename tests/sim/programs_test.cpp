#include "tests/sim/support.hpp"

namespace collsim {
namespace {

// What a lone collective gives, a program gives too.

using namespace std::chrono_literals;
using testing::ElementsAre;

/// On four GPUs of `on_one_switch` it takes 0.15 s.
const std::string ring_step = "{collective: {op: all_reduce, algorithm: ring, size: 1 GB}}";
const RunOptions explaining{.check = {CheckMode::off}, .explain = true};

double part_of_path(const RunResult& result, Spent kind) {
  return Seconds{result.explanation->path->totals.at(static_cast<std::size_t>(kind))}.count();
}

void expect_gapless_path(const RunResult& result) {
  Duration end{};
  for (const PathSegment& segment : result.explanation->path->segments)
    EXPECT_EQ(segment.from, std::exchange(end, segment.to));
  EXPECT_THAT(Seconds{end}.count(), about(result.time.count()));
}

TEST(Programs, ACollectiveAsAStepIsThatCollective) {
  const std::string cluster =
      pod("dgx-h100", 2, "jitter: 200 ns") + "faults: [{rank: 3, delay: 40 us}]\n";
  const std::string collective = "collective: {op: all_gather, size: 64 MiB}";
  const RunResult alone = run_scenario(scenario_of(cluster + collective), explaining);
  const RunResult step =
      run_scenario(scenario_of(cluster + "steps: [{" + collective + "}]"), explaining);
  EXPECT_EQ(step.time, alone.time);
  EXPECT_EQ(step.algorithm.value(), alone.algorithm);
  EXPECT_EQ(step.protocol.value(), alone.protocol);
  EXPECT_EQ(step.busbw, alone.busbw);
  EXPECT_EQ(step.explanation->bound.time, alone.explanation->bound.time);
  EXPECT_EQ(step.explanation->path->totals, alone.explanation->path->totals);
}

TEST(Programs, TheBandwidthLeavesComputeOut) {
  const RunResult result =
      run_ideal(on_one_switch(4) + "steps: [{compute: 1 s}, " + ring_step + "]");
  EXPECT_THAT(result.busbw.bytes_per_second, about(10e9));
}

TEST(Programs, ThePathAndTheBoundRunThroughCompute) {
  const RunResult result = run_ideal(on_one_switch(4) + "steps: [{compute: 1 s}, " + ring_step +
                                         "]\niterations: 2\nfaults: [{rank: 2, delay: 5 ms}, "
                                         "{rank: 2, pause: 20 ms, start: 0.5 s}]",
                                     explaining);
  expect_gapless_path(result);
  EXPECT_THAT(part_of_path(result, Spent::compute), about(2));
  EXPECT_THAT(part_of_path(result, Spent::wire), about(0.3));
  EXPECT_THAT(part_of_path(result, Spent::late_rank), about(0.03));
  // Each GPU must take in 1 GB, at 10 GB/s.
  EXPECT_THAT(result.explanation->bound.time.count(), about(2 * 1.1));
}

TEST(Programs, TheBoundLetsARankOffTheSlowLinkGoOn) {
  // Rank 1 has its 0.5 GB after 10 ms, while rank 3 needs 100.
  const RunResult result = run_ideal(R"(cluster:
  gpus: ["g[0-3]"]
  switches: [s]
  links: [{between: ["g[0-2]", s], bandwidth: 50 GB/s}, {between: [g3, s], bandwidth: 5 GB/s}]
steps: [{collective: {op: send_recv, size: 500 MB}}, {compute: 200 ms, ranks: 1}])",
                                     explaining);
  EXPECT_THAT(result.explanation->bound.time.count(), about(0.21));
  EXPECT_THAT(result.time.count(), about(0.21));
}

TEST(Programs, ARowOfCallsIsExposedUnderItsLongest) {
  const RunResult result =
      run_ideal(on_one_switch(4) + "steps: [" + ring_step +
                ", {name: tiny, collective: {op: broadcast, size: 4}}, {compute: 1 s}]");
  EXPECT_NEAR(result.jobs.at(0).times.by_label.at(0).exposed.count(), 0.15, 1e-6);
}

TEST(Programs, APipelinesPathCrossesItsStages) {
  // Stage 1 waits for stage 0, which then waits for it: 1 + 2 + 4 s.
  const RunResult result = run_ideal(on_one_switch(2) + R"(steps:
  - {name: a, ranks: 0, compute: 1 s}
  - {name: b, ranks: 1, compute: 2 s}
  - {name: c, ranks: 0, compute: 4 s})",
                                     explaining);
  std::vector<VertexId> ranks;
  for (const PathSegment& segment : result.explanation->path->segments)
    ranks.push_back(segment.rank);
  EXPECT_THAT(ranks, ElementsAre(0, 1, 0));
  EXPECT_EQ(result.explanation->path->by_label.at(1).second, 2s);
}

TEST(Programs, APauseCostsItsLengthHoweverManyTheMessages) {
  // 8 million messages. The ring needs 2 x 63/64 x 1 GB / 10 GB/s, and stands still while rank 3
  // does.
  const RunResult result = run_ideal(on_one_switch(64) + R"(steps:
  - {compute: 10 ms}
  - collective: {op: all_reduce, algorithm: ring, size: 1 GB, chunk_size: 15625 B, dtype: uint8}
faults: [{rank: 3, pause: 500 ms, start: 50 ms}])",
                                     explaining);
  EXPECT_NEAR(result.time.count(), 0.01 + 0.196875 + 0.5, 1e-5);
  EXPECT_EQ(result.timed.fidelity, Fidelity::calls);
  EXPECT_TRUE(result.explanation->path->is_summarised);
  expect_gapless_path(result);
  EXPECT_NEAR(part_of_path(result, Spent::late_rank), 0.5, 1e-5);
  EXPECT_NEAR(part_of_path(result, Spent::wire), 0.196875, 1e-5);
  EXPECT_NEAR(Seconds{result.explanation->blame.entries.at(0).cost}.count(), 0.5, 1e-5);
}

TEST(Programs, AStepStartsAgainWhenItsTreeLosesASwitch) {
  // After 10 ms of compute and 30 of the collective, its 100 ms begin anew on the other switch.
  const std::string text = R"(cluster:
  gpus: ["g[0-3]"]
  switches: [{name: a, sharp: true}, {name: b, sharp: true}]
  links: [{between: ["g[0-3]", a], bandwidth: 10 GB/s}, {between: ["g[0-3]", b], bandwidth: 10 GB/s}]
steps: [{compute: 10 ms}, {repeat: 2, collective: {op: all_reduce, algorithm: sharp, size: 1 GB, chunk_size: 1 MB}}]
faults: [{switch: a, down: true, start: 40 ms}])";
  constexpr double one_call = 0.1001;  // the last chunk comes back down
  for (const RunOptions& options :
       {RunOptions{.exact = true}, RunOptions{.fidelity = Fidelity::calls}}) {
    EXPECT_THAT(run_ideal(text, options).time.count(), about(0.04 + 2 * one_call));
  }
  const RunResult result = run_ideal(text, explaining);
  expect_gapless_path(result);
  EXPECT_THAT(part_of_path(result, Spent::restart), about(0.03));
}

TEST(Programs, ARootGoesOnBeforeALateMemberJoins) {
  // Rank 0 has sent its 1 GB to rank 1 after 0.1 s, though rank 2 is a second late.
  const RunResult result = run_ideal(on_one_switch(3) + R"(steps:
  - {name: spread, collective: {op: broadcast, algorithm: ring, size: 1 GB, chunk_size: 1 MB}}
  - {after: spread, compute: 2 s}
faults: [{rank: 2, delay: 1 s}])");
  EXPECT_THAT(finishes_of(result).front(), about(2.1));
}

}  // namespace
}  // namespace collsim
