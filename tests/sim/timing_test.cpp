// Times worked out by hand. N ranks move S bytes over links of bandwidth B, and a message's
// latencies add up to A.

#include <cmath>

#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;

struct Formula {
  std::string keys;
  int ranks;
  double buffers;  // the time in units of S/B
  int latencies;   // and of A
};

TEST(Timing, EachAlgorithmTakesItsTextbookTimeOnOneSwitch) {
  const std::vector<Formula> formulas{
      {"op: all_reduce, algorithm: ring", 5, 2 * 4 / 5.0, 8},
      {"op: all_reduce, algorithm: ring", 2, 1, 2},
      {"op: reduce_scatter, algorithm: ring", 6, 5 / 6.0, 5},
      {"op: all_gather, algorithm: ring", 3, 2 / 3.0, 2},
      // The root's one link carries everything.
      {"op: broadcast, algorithm: naive, root: 3", 5, 4, 1},
      {"op: reduce, algorithm: naive, root: 1", 5, 4, 1},
      {"op: all_reduce, algorithm: naive", 5, 8, 2},
      {"op: gather, algorithm: naive, root: 4", 5, 4 / 5.0, 1},
      {"op: scatter, algorithm: naive", 5, 4 / 5.0, 1},
      {"op: all_to_all, algorithm: naive", 5, 4 / 5.0, 1},
      {"op: all_gather, algorithm: naive", 5, 4 / 5.0, 1},
      {"op: reduce_scatter, algorithm: naive", 5, 4 / 5.0, 1},
      {"op: send_recv, algorithm: naive", 5, 1, 1},
      // Three levels, on each of which two children share their parent's link.
      {"op: broadcast, algorithm: tree, root: 9", 15, 2 * 3, 3},
      {"op: reduce, algorithm: tree", 15, 2 * 3, 3},
      {"op: all_reduce, algorithm: tree", 15, 4 * 3, 6},
      {"op: broadcast, algorithm: binomial_tree", 16, 4, 4},
      {"op: all_reduce, algorithm: halving_doubling", 16, 2 * 15 / 16.0, 8},
      {"op: all_gather, algorithm: halving_doubling", 8, 7 / 8.0, 3},
      {"op: all_to_all, algorithm: pairwise", 6, 5 / 6.0, 5},
      // Ten chunks, and one more chunk's time for each further level.
      {"op: broadcast, algorithm: tree, chunk_size: 24 MB", 15, 2 * (1 + 2 / 10.0), 3},
      {"op: all_reduce, algorithm: sharp, chunk_size: 24 MB", 7, 1 + 1 / 10.0, 1},
  };
  for (const auto& [keys, ranks, buffers, latencies] : formulas) {
    const auto text =
        on_one_switch(ranks, "latency: 3 us") + collective_line(keys + ", size: 240 MB");
    EXPECT_THAT(ideal_seconds(text), about(buffers * 24e-3 + latencies * 6e-6)) << keys;
  }
}

TEST(Timing, ARingIsRightFromNoBytesToBeyond32GiB) {
  for (const std::int64_t bytes : {0L, 4000L, 5L << 30, 80L << 30}) {
    const auto keys = fmt::format("op: all_reduce, algorithm: ring, size: {}", bytes);
    const auto result = run_ideal(on_one_switch(5, "latency: 1 us") + collective_line(keys));
    EXPECT_THAT(finishes_of(result), Each(about(8 * (bytes / 5e10 + 2e-6)))) << bytes;
    EXPECT_EQ(result.messages, 5 * 8);
    EXPECT_EQ(result.check.status, CheckResult::Status::pass);
  }
}

TEST(Timing, OneRankTakesNoTime) {
  for (const std::string_view op : operation_names) {
    const auto keys = fmt::format("op: {}, size: 1 GB", op);
    const auto result = run_ideal(on_one_switch(1, "latency: 1 us") + collective_line(keys));
    EXPECT_EQ(result.time.count(), 0) << op;
    EXPECT_EQ(result.messages, 0) << op;
  }
}

TEST(Timing, ReportsBandwidthsAsNcclTestsDoes) {
  const auto result =
      run_ideal(on_one_switch(4) +
                collective_line("op: all_reduce, algorithm: ring, size: 1 GB, iterations: 3"));
  EXPECT_THAT(result.time.count(), about(3 * 0.15));
  EXPECT_THAT(result.algbw.bytes_per_second, about(1e9 / 0.15));
  EXPECT_THAT(result.busbw.bytes_per_second, about(10e9));
  EXPECT_THAT(result.busiest_link.value().utilization, about(1));
  EXPECT_EQ(result.busiest_link.value().bytes.count, 3 * 1'500'000'000L);
}

TEST(Timing, AutoRunsTheFastest) {
  const auto all_reduce = [](const std::string& cluster, const std::string& size) {
    return run_ideal(cluster + collective_line("op: all_reduce, size: " + size)).algorithm;
  };
  // Only sharp sends each byte once, and only naive crosses a plain switch just twice.
  EXPECT_EQ(all_reduce(on_one_switch(8), "1 GB"), Algorithm::sharp);
  EXPECT_EQ(all_reduce("cluster: {nodes: 8, network: {type: single_switch, bandwidth: 10 GB/s, "
                       "latency: 1 ms}}\n",
                       "64"),
            Algorithm::naive);
}

TEST(Timing, SharpComesWithinTwoPercentOfOneBufferThroughAnyTiers) {
  for (const int nodes : {3, 12, 40}) {
    const auto text = fmt::format(R"(cluster:
  nodes: {}
  network: {{type: fat_tree, switch_ports: 6, bandwidth: 10 GB/s, sharp: true}}
collective: {{op: all_reduce, algorithm: sharp, size: 1 GB}})",
                                  nodes);
    EXPECT_THAT(ideal_seconds(text), DoubleNear(0.101, 0.001)) << nodes;
  }
}

TEST(Timing, ARingsOrderDecidesHowOftenItCrossesTheSpine) {
  const auto ring = [](const std::string& ranks) {
    return ideal_seconds(
        on_two_leaves(1, "ecmp") +
        collective_line("op: all_gather, algorithm: ring, size: 8 GB, ranks: " + ranks));
  };
  EXPECT_THAT(ring("all"), about(0.7));
  EXPECT_THAT(ring("[0, 4, 1, 5, 2, 6, 3, 7]"), about(4 * 0.7));
}

TEST(Timing, AnAllToAllIsBoundByTheUplinks) {
  // 4 x 4 blocks of 1 GB cross two uplinks.
  const auto line = collective_line("op: all_to_all, algorithm: naive, size: 8 GB");
  EXPECT_THAT(ideal_seconds(on_two_leaves(2, "adaptive") + line), about(16 / 20.0));
}

TEST(Timing, NodesUseNvlinkInsideAndTheirRailsBetween) {
  const std::string cluster = R"(cluster:
  nodes: 3
  node: {gpus: 4, nvlink: {bandwidth: 100 GB/s}}
  network: {type: rail_optimized, bandwidth: 10 GB/s}
  routing: adaptive
)";
  const auto seconds = [&](const std::string& keys) {
    return ideal_seconds(cluster + collective_line(keys + ", size: 12 GB"));
  };
  EXPECT_THAT(seconds("op: all_gather, algorithm: ring, ranks: 4-7"), about(9 / 100.0));
  EXPECT_THAT(seconds("op: all_to_all, algorithm: naive"), about(8 / 10.0));
  // Twice 3/4 of S inside, and a quarter of S twice 2/3 round each rail.
  EXPECT_THAT(seconds("op: all_reduce, algorithm: hierarchical"), about(18 / 100.0 + 4 / 10.0));
}

TEST(Timing, EachNicCarriesOneRailWhateverTheirCount) {
  for (int nics = 1; nics <= 8; ++nics) {
    const auto result = run_ideal(fmt::format(R"(cluster:
  nodes: 2
  node: {{gpus: 8, nics: {}, nvlink: {{bandwidth: 1000 GB/s}}}}
  network: {{type: rail_optimized, bandwidth: 10 GB/s, sharp: true}}
collective: {{op: all_reduce, algorithm: sharp, size: 840 MB}})",
                                              nics));
    EXPECT_EQ(result.busiest_link.value().bytes.count, 840'000'000 / nics);
  }
}

TEST(Timing, WithoutASwitchTrafficPassesThroughGpus) {
  EXPECT_THAT(ideal_seconds(R"(cluster:
  gpus: [a, b, c]
  links:
    - {between: [a, b], bandwidth: 10 GB/s, latency: 1 ms}
    - {between: [b, c], bandwidth: 5 GB/s, latency: 2 ms}
flows: [{from: a, to: c, size: 1 GB}])"),
              about(0.2 + 0.003));
}

TEST(Timing, FlowsShareMaxMinFairly) {
  // Three flows get a third of g0's link, and the fourth what is left of g1's.
  const auto result = run_ideal(on_one_switch(5) + R"(flows:
  - {from: g1, to: g0, size: 1 GB}
  - {from: g2, to: g0, size: 1 GB}
  - {from: g3, to: g0, size: 1 GB}
  - {from: g1, to: g4, size: 1 GB}
  - {from: g0, to: g1, size: 1 GB})");
  EXPECT_THAT(finishes_of(result),
              ElementsAre(about(0.3), about(0.3), about(0.3), about(0.15), about(0.1)));
}

TEST(Timing, ALaterFlowTakesItsShareAndGivesItBack) {
  const auto result = run_ideal(on_one_switch(3) + R"(flows:
  - {from: g1, to: g0, size: 3 GB}
  - {from: g2, to: g0, size: 1 GB, start: 50 ms})");
  EXPECT_THAT(finishes_of(result), ElementsAre(about(0.4), about(0.25)));
}

TEST(Timing, EcmpCollidesAsBallsInBinsAndAdaptiveRoutingDoesNot) {
  EXPECT_THAT(ideal_seconds(on_two_leaves(4, "adaptive") + four_flows_across), about(0.1));

  // Of the 256 ways to put 4 flows on 4 spines, the fullest has 1 in 24, 3 in 48 and 4 in 4.
  const auto trials =
      run_ideal(on_two_leaves(4, "ecmp") + four_flows_across + "trials: 3000").trials.value();
  EXPECT_THAT(trials.mean.count(), DoubleNear(0.1 * (24 + 2 * 180 + 3 * 48 + 4 * 4) / 256, 0.004));
  EXPECT_THAT(trials.p50.count(), about(0.2));
  EXPECT_THAT(trials.max.count(), about(0.4));
}

TEST(Timing, JitterAddsAnExponentialDelayToEachMessage) {
  const auto trials = run_ideal(R"(cluster:
  gpus: [root, "g[1-4]"]
  links: [{between: [root, "g[1-4]"], bandwidth: 10 GB/s, jitter: 1 ms}]
collective: {op: reduce, algorithm: naive, size: 0}
trials: 4000)")
                          .trials.value();
  // The last of four: its mean is the harmonic number, and P(under t) = (1 - exp(-t))^4.
  EXPECT_THAT(trials.mean.count() * 1e3, DoubleNear(1 + 1 / 2.0 + 1 / 3.0 + 1 / 4.0, 0.06));
  EXPECT_THAT(trials.p50.count() * 1e3, DoubleNear(-std::log(1 - std::pow(0.5, 0.25)), 0.07));
}

TEST(Timing, TheSeedDecidesTheResultAndTheThreadsDoNot) {
  const std::string text = R"(cluster:
  nodes: 12
  network: {type: leaf_spine, nodes_per_leaf: 4, switch_ports: 8, bandwidth: 10 GB/s, jitter: 5 us}
collective: {op: all_to_all, size: 12 MB, iterations: 2}
faults: [{rank: 3, delay: {distribution: exponential, mean: 20 us}}]
trials: 21
)";
  const auto figures = [&](const std::string& seed, int threads) {
    const auto result = run_ideal(text + seed, {.threads = threads});
    auto all = finishes_of(result);
    all.push_back(result.trials.value().mean.count());
    all.push_back(result.trials.value().max.count());
    return all;
  };
  const auto alone = figures("seed: 5", 1);
  for (const int threads : {2, 3, 32}) EXPECT_EQ(figures("seed: 5", threads), alone) << threads;
  EXPECT_NE(figures("seed: 6", 1), alone);
}

TEST(Timing, DirectAllReduceIsTwoExchangesWithEveryPeer) {
  for (const auto* chunks : {"", ", chunk_size: 1 kB"}) {
    const RunResult result = run_ideal(
        on_one_switch(8) +
        collective_line(std::string{"op: all_reduce, algorithm: direct, size: 80 kB"} + chunks));
    EXPECT_THAT(result.time.count(), about(2 * 7 * 10e3 / 10e9));
    EXPECT_EQ(result.check.status, CheckResult::Status::pass) << result.check.failure;
  }
}

TEST(Timing, RefusesAScheduleThatCannotFitInMemory) {
  const std::string text =
      on_one_switch(100) + collective_line("op: all_to_all, algorithm: pairwise, size: 1 MB");
  EXPECT_THROW(run_ideal(text, {.memory = 1_MiB}), InvalidConfig);
  EXPECT_NO_THROW(run_ideal(text, {.check = {CheckMode::off}, .memory = 2_MiB}));
}

}  // namespace
}  // namespace collsim
