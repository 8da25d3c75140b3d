#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// On four GPUs of `on_one_switch` it takes 0.15 s.
const std::string ring = "collective: {op: all_reduce, algorithm: ring, size: 1 GB}";

RunResult run_steps(const std::string& steps, int gpus = 4) {
  return run_ideal(on_one_switch(gpus) + "steps: " + steps + "\n");
}

double steps_seconds(const std::string& steps, int gpus = 4) {
  return run_steps(steps, gpus).time.count();
}

TEST(Steps, FollowEachOtherAndRepeat) {
  EXPECT_THAT(steps_seconds("[{compute: 1 s}, {" + ring + "}]"), about(1.15));
  EXPECT_THAT(steps_seconds("[{repeat: 3, steps: [{compute: 1 s}, {repeat: 2, " + ring + "}]}]"),
              about(3.9));
  EXPECT_THAT(steps_seconds("[{compute: 1 s}, {" + ring + "}]\niterations: 4"), about(4.6));
}

TEST(Steps, OnlyWhatComputeDoesNotHideIsExposed) {
  // Each layer's all-reduce runs behind the next layer, so only the last is seen.
  const auto result =
      run_steps(R"([{repeat: 5, steps: [{name: layer, compute: 200 ms, after: layer},
                                     {name: sync, )" +
                ring + "}]}]");
  EXPECT_THAT(result.time.count(), about(1.15));
  const auto& by_label = result.jobs.at(0).times.by_label;
  EXPECT_THAT(by_label.at(0).computing.count(), about(1));
  EXPECT_THAT(by_label.at(1).exposed.count(), about(0.15));
  EXPECT_EQ(result.check.status, CheckResult::Status::pass);
}

TEST(Steps, AnUnnamedOneGoesByItsKind) {
  EXPECT_THAT(steps_seconds("[{compute: 1 s}, {" + ring + "}, {after: compute, compute: 2 s}]"),
              about(3));
  EXPECT_THAT(steps_seconds("[{" + ring +
                            "}, {after: [], compute: 10 ms}, {after: all_reduce, compute: 2 s}]"),
              about(2.15));
}

TEST(Steps, TheFirstRoundHasNoRoundBeforeToWaitFor) {
  EXPECT_THAT(steps_seconds("[{repeat: 1, steps: [{name: a, compute: 1 s, after: a}]}]"), about(1));
}

TEST(Steps, ARowOfCollectivesIsAllExposed) {
  const auto times = run_steps("[{repeat: 3, " + ring + "}]").jobs.at(0).times;
  EXPECT_THAT(times.by_label.at(0).exposed.count(), about(0.45));
}

TEST(Steps, ConcurrentCollectivesShareLinks) {
  EXPECT_THAT(steps_seconds("[{" + ring + "}, {after: [], " + ring + "}]"), about(0.3));
  EXPECT_THAT(steps_seconds("[{groups: {size: 4}, " + ring + "}]", 8), about(0.15));
}

TEST(Steps, StridedGroupsCrossTheSpine) {
  const auto seconds = [](const std::string& groups) {
    return ideal_seconds(on_two_leaves(1, "ecmp") + "steps: [{groups: " + groups + ", " + ring +
                         "}]");
  };
  EXPECT_THAT(seconds("{size: 2}"), about(0.1));
  EXPECT_THAT(seconds("{size: 2, stride: 4}"), about(0.4));
  EXPECT_THAT(seconds("[[0, 4], [1, 5]]"), about(0.2));
}

TEST(Steps, RanksOutsideAStepWaitForAllOfIt) {
  const auto result =
      run_steps("[{ranks: 0, compute: 1 s}, {ranks: 0-1, compute: 2 s}, {ranks: 3, compute: 4 s}]");
  EXPECT_THAT(finishes_of(result), ElementsAre(about(3), about(3), 0, about(7)));
}

TEST(Steps, FaultsApplyAndAreBlamed) {
  const std::string text =
      on_one_switch(4) + "steps: [{repeat: 2, steps: [{compute: 1 s}, {" + ring + "}]}]\n";
  EXPECT_THAT(ideal_seconds(text + "faults: [{rank: 1, delay: 10 ms}]"), about(2.31));
  const auto result = run_ideal(text + "faults: [{rank: 2, slowdown: 1.5}]", {.explain = true});
  EXPECT_THAT(result.time.count(), about(3.3));
  EXPECT_THAT(result.explanation->blame.entries.at(0).gpus, ElementsAre(2));
  EXPECT_THAT(Seconds{result.explanation->blame.entries.at(0).cost}.count(), about(1));
  EXPECT_EQ(stall_of([&] { run_ideal(text + "faults: [{rank: 2, delay: never}]"); }),
            "rank 2 (g2) never joined");
}

TEST(Steps, BadOnesAreRefused) {
  const auto complaint = [](const std::string& steps) {
    return complaint_of([&] { run_steps(steps); });
  };
  EXPECT_THAT(complaint("[{name: first, compute: 1 s}, {after: frist, compute: 1 s}]"),
              HasSubstr("did you mean 'first'"));
  EXPECT_THAT(
      complaint("[{after: b, compute: 1 s}, {name: b, compute: 1 s}, {after: b, compute: 1 s}]"),
      HasSubstr("only inside a block with 'repeat'"));
  EXPECT_THAT(complaint("[{groups: {size: 3}, " + ring + "}]"), HasSubstr("must divide"));
  EXPECT_THAT(complaint("[{groups: [0-1, 1-2], " + ring + "}]"), HasSubstr("in two groups"));
  EXPECT_THAT(complaint("[{repeat: 1e6, steps: [{repeat: 1e6, compute: 1 s}]}]"),
              HasSubstr("the limit"));
}

TEST(Jobs, SpreadOnesSlowEachOtherAndPackedOnesDoNot) {
  const auto slowdown = [](const std::string& placement) {
    const std::string job = "  - {gpus: 4, placement: " + placement + ", " + ring + "}\n";
    const auto result = run_ideal(on_two_leaves(1, "ecmp") + "jobs:\n" + job + job);
    EXPECT_THAT(result.jobs.at(1).alone.value().count(), about(0.15));
    return result.jobs[1].times.time / *result.jobs[1].alone;
  };
  EXPECT_THAT(slowdown("packed"), about(1));
  EXPECT_THAT(slowdown("spread"), about(2));
}

TEST(Jobs, NeverShareAGpu) {
  const auto text = pod("dgx-h100", 6) + R"(jobs:
  - {nodes: 2, placement: random, steps: [{compute: 1 s}]}
  - {ranks: 4-11, steps: [{compute: 1 s}]}
  - {gpus: 24, placement: spread, steps: [{compute: 1 s}]}
)";
  std::vector<VertexId> gpus = scenario_of(text).workload.gpus();
  std::ranges::sort(gpus);
  EXPECT_EQ(std::ranges::unique(gpus).begin() - gpus.begin(), 48);
  EXPECT_THAT(complaint_of([&] { scenario_of(text, {"jobs.2.gpus=25"}); }),
              HasSubstr("needs 25, and finds 24"));
}

TEST(Jobs, NodesAreTakenWhole) {
  const auto text = pod("dgx-h100", 2) + R"(jobs:
  - {name: small, gpus: 4, steps: [{compute: 1 s}]}
  - {nodes: 1, steps: [{compute: 1 s}]}
)";
  EXPECT_THAT(scenario_of(text).workload.jobs.at(1).gpus,
              ElementsAre(8, 9, 10, 11, 12, 13, 14, 15));
  const auto complaint = [&](const std::string& change) {
    return complaint_of([&] { scenario_of(text, {change}); });
  };
  EXPECT_THAT(complaint("jobs.1.nodes=2"),
              HasSubstr("whole nodes are free: this job needs 2, and finds 1"));
  EXPECT_THAT(complaint("jobs.1.name=small"), HasSubstr("a name of its own"));
}

}  // namespace
}  // namespace collsim
