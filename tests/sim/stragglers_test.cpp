#include <set>

#include "sim/engine/stragglers.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// 14 steps of 12.5 ms.
const std::string ring_on_eight =
    on_one_switch(8) + collective_line("op: all_reduce, algorithm: ring, size: 1 GB");

Stragglers stragglers_of(const std::string& faults, std::int64_t trial = 0) {
  const Scenario scenario = scenario_of(pod("dgx-h100", 4) + "faults: " + faults + "\n" +
                                        collective_line("op: all_reduce, size: 8, ranks: 0-23"));
  return {scenario.faults.ranks, 32, {1, trial}};
}

TEST(Stragglers, APauseHoldsBackTheNextMessage) {
  // The third message is due at 25 ms, and leaves at 70.
  EXPECT_THAT(ideal_seconds(ring_on_eight + "faults: [{rank: 3, pause: 50 ms, start: 20 ms}]"),
              about(0.175 + 0.045));
}

TEST(Stragglers, WorkStopsForEachPause) {
  const auto stragglers = stragglers_of("[{rank: 1, pause: 2 ms, every: 10 ms, slowdown: 2}]");
  // 40 ms of work take five stretches of 8.
  EXPECT_EQ(stragglers.slowed(1, 0ms, 20ms), 40ms);
  EXPECT_EQ(stragglers.finish(1, 0ms, 40ms), 50ms);
  EXPECT_EQ(stragglers.paused(1, 1ms, 21ms), 4ms);
  EXPECT_EQ(stragglers.finish(2, 0ms, 20ms), 20ms);
  EXPECT_EQ(stragglers.join(1, 31ms, 0), 32ms);
}

TEST(Stragglers, RandomPausesTakeTheirShareOfEachGpusTimeApart) {
  const auto stragglers =
      stragglers_of("[{rank: all, pause: 1 ms, every: 100 ms, at_random: true}]");
  EXPECT_NEAR(Seconds{stragglers.finish(0, 0s, 99s)}.count(), 100, 0.01);
  int both = 0;
  for (Duration time{}; time < 100s; time += 1ms) {
    both += stragglers.awake(0, time) > time && stragglers.awake(1, time) > time ? 1 : 0;
  }
  EXPECT_LT(both, 30);  // 10 are expected, and 1,000 were they in step
}

TEST(Stragglers, EachTrialPicksAnewAmongThoseThatTakePart) {
  std::set<VertexId> ever;
  for (int trial = 0; trial < 50; ++trial) {
    const auto ranks = stragglers_of("[{rank: {fraction: 25%}, delay: 1 ms}]", trial);
    const auto& gpus = ranks.faults()[0].gpus;
    EXPECT_EQ(std::set(gpus.begin(), gpus.end()).size(), 6);
    ever.insert(gpus.begin(), gpus.end());
  }
  EXPECT_EQ(ever.size(), 24);
  EXPECT_EQ(*ever.rbegin(), 23);
  EXPECT_EQ(stragglers_of("[{node: {count: 2}, delay: 1 ms}]").faults()[0].gpus.size(), 16);
}

TEST(Stragglers, SlowdownsAreDrawnForEachGpu) {
  const auto stragglers = stragglers_of("[{rank: all, slowdown: {min: 1.5, max: 2.5}}]");
  double mean = 0;
  for (const RankFault& fault : stragglers.faults()) {
    EXPECT_NEAR(fault.slowdown, 2, 0.5);
    mean += fault.slowdown / 32;
  }
  EXPECT_NEAR(mean, 2, 0.15);
  EXPECT_NE(stragglers.faults()[0].slowdown, stragglers.faults()[1].slowdown);
}

TEST(Stragglers, UnderNcclASlowGpuSetsARingsPace) {
  const auto seconds = [](const std::string& faults) {
    return run_scenario(
               scenario_of(pod("dgx-h100", 1) + "faults: " + faults + "\n" +
                           collective_line("op: all_reduce, algorithm: ring, size: 8 GiB")))
        .time.count();
  };
  const double healthy = seconds("[]");
  EXPECT_NEAR(seconds("[{rank: 2, slowdown: 1.5}]") / healthy, 1.5, 0.01);
  // Half speed for 10 ms loses 5.
  EXPECT_NEAR(seconds("[{rank: 2, slowdown: 2, start: 5 ms, duration: 10 ms}]") - healthy, 5e-3,
              3e-4);
}

TEST(Stragglers, OnlyTheRankThatNeverJoinsIsNamed) {
  EXPECT_EQ(stall_of([] { run_ideal(ring_on_eight + "faults: [{rank: 5, delay: never}]"); }),
            "rank 5 (g5) never joined");
}

TEST(Traffic, TakesItsFairShareWhileItFlows) {
  const auto seconds = [](const std::string& more) {
    return ideal_seconds(on_one_switch(4) + "flows: [{from: g0, to: g1, size: 1 GB}]\n" +
                         "faults: [{traffic: {from: 2-3, to: 1}, " + more + "}]");
  };
  EXPECT_THAT(seconds(""), about(0.3));
  EXPECT_THAT(seconds("bandwidth: 1 GB/s"), about(1 / 8.0));
  EXPECT_THAT(seconds("start: 10 ms, duration: 30 ms"), about(0.12));
}

TEST(Restart, ASharpTreeThatLosesItsRootStartsAgainOnAnother) {
  const auto seconds = [](const std::string& spines, const std::string& more) {
    return ideal_seconds(fmt::format(R"(cluster:
  gpus: ["g[0-3]"]
  switches: [left, right, {{name: "spine[{0}]", sharp: true}}]
  links:
    - {{between: ["g[0-1]", left], bandwidth: 10 GB/s}}
    - {{between: ["g[2-3]", right], bandwidth: 10 GB/s}}
    - {{between: ["spine[{0}]", left], bandwidth: 20 GB/s}}
    - {{between: ["spine[{0}]", right], bandwidth: 20 GB/s}}
collective: {{op: all_reduce, algorithm: sharp, size: 1 GB, chunk_size: 1 MB, iterations: 2}}
faults: [{{switch: spine0, down: true, start: 150 ms, {1}}}])",
                                     spines, more));
  };
  // An iteration takes 1,001 chunks of 0.1 ms, and the second is lost.
  EXPECT_THAT(seconds("0-1", ""), about(0.15 + 0.1001));
  EXPECT_THAT(seconds("0-1", "reroute_delay: 20 ms"), about(0.17 + 0.1001));
  EXPECT_THAT(seconds("0", "duration: 30 ms"), about(0.2002 + 0.03));
  EXPECT_THAT(stall_of([&] { seconds("0", ""); }), HasSubstr("spine0"));
}

}  // namespace
}  // namespace collsim
