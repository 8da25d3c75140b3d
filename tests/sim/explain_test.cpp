#include <numeric>
#include <random>

#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

// Four ranks at 10 GB/s: 6 steps of 25 ms.
const std::string ring_of_four = collective_line("op: all_reduce, algorithm: ring, size: 1 GB");

Explanation explained(const std::string& text) {
  return run_ideal(text, {.check = {CheckMode::off}, .explain = true}).explanation.value();
}

double spent_on(const Explanation& explanation, Spent kind) {
  return Seconds{explanation.path.value().totals.at(static_cast<std::size_t>(kind))}.count();
}

double cost_of(const Blame& blame) { return Seconds{blame.cost}.count(); }

// Tables of the binomial give ranks 40 and 61 of 100 for the median, and t(99) is 1.9842.
TEST(Statistics, GivesTheTextbookIntervals) {
  std::vector<Duration> times;
  for (int seconds = 100; seconds >= 1; --seconds)
    times.emplace_back(std::chrono::seconds{seconds});
  const TimeSummary summary = summarise(times);
  EXPECT_THAT(summary.p90.count(), about(90));
  EXPECT_THAT(summary.of_p50.low.value().count(), about(40));
  EXPECT_THAT(summary.of_p50.high.value().count(), about(61));
  EXPECT_FALSE(summary.of_p99.high);
  EXPECT_NEAR(summary.of_mean.high.value().count(), 50.5 + 1.9842 * std::sqrt(101 / 12.0), 1e-3);
  EXPECT_EQ(summary.median_number, 50);
  EXPECT_EQ(summary.worst_number, 0);
}

TEST(Trials, ReplayAloneFromTheirNumbers) {
  const std::string text = on_one_switch(4, "jitter: 1 ms") + ring_of_four + "trials: 30";
  const TimeSummary all = run_ideal(text).trials.value();
  EXPECT_GT(all.max, all.p50);
  EXPECT_EQ(run_ideal(text, {.only_trial = all.worst_number}).time, all.max);
  EXPECT_EQ(run_ideal(text, {.only_trial = all.median_number}).time, all.p50);
}

TEST(Trials, CompareWithTheHealthyClusterAndTellIterationsApart) {
  const RunResult result =
      run_ideal(on_one_switch(4) +
                    collective_line("op: all_reduce, algorithm: ring, size: 1 GB, iterations: 4") +
                    "faults: [{rank: all, delay: 300 ms, start: 250 ms, duration: 100 ms}]",
                {.against_healthy = true});
  EXPECT_THAT(result.healthy.value().slowdown, about(0.9 / 0.6));
  EXPECT_THAT(result.iterations.value().p50.count(), about(0.15));
  EXPECT_THAT(result.iterations.value().max.count(), about(0.45));
  EXPECT_EQ(result.iterations.value().worst_number, 2);
}

TEST(CriticalPath, SplitsARingAsByHand) {
  const Explanation ring = explained(on_one_switch(4, "latency: 1 ms") + ring_of_four +
                                     "faults: [{rank: 2, delay: 70 ms}]");
  EXPECT_THAT(spent_on(ring, Spent::late_rank), about(0.07));
  EXPECT_THAT(spent_on(ring, Spent::wire), about(0.15));
  EXPECT_THAT(spent_on(ring, Spent::latency), about(6 * 0.002));
  EXPECT_EQ(ring.path.value().segments.front().rank, 2);
}

TEST(CriticalPath, TellsSharingFromASlowOrBrokenWire) {
  const Explanation shared = explained(on_two_leaves(1, "ecmp") + four_flows_across);
  EXPECT_THAT(spent_on(shared, Spent::wire), about(0.1));
  EXPECT_THAT(spent_on(shared, Spent::sharing), about(0.3));
  const Explanation broken =
      explained(on_one_switch(2) + "flows: [{from: g0, to: g1, size: 1 GB}]\n" +
                "faults: [{link: [g0, leaf], down: true, start: 10 ms, duration: 50 ms}]");
  EXPECT_THAT(spent_on(broken, Spent::wire), about(0.15));
}

TEST(CriticalPath, FindsAPauseAndTheArithmetic) {
  const Explanation paused =
      explained(on_one_switch(4) + ring_of_four + "faults: [{rank: 1, pause: 1 s, start: 25 ms}]");
  EXPECT_THAT(spent_on(paused, Spent::late_rank), about(1));
  EXPECT_THAT(cost_of(paused.blame.entries.at(0)), about(1));
  const Explanation adding = explained(
      "cluster: {nodes: 4, node: {reduce_bandwidth: 5 GB/s}, network: {type: single_switch, "
      "bandwidth: 10 GB/s}}\n" +
      ring_of_four);
  EXPECT_THAT(spent_on(adding, Spent::reduction), about(3 * 0.05));
}

TEST(Blame, SaysWhenFaultsMaskEachOther) {
  const BlameList list = explained(on_one_switch(4) + ring_of_four +
                                   "faults: [{rank: 1, delay: 40 ms}, {rank: 3, delay: 100 ms}]")
                             .blame;
  ASSERT_EQ(list.entries.size(), 2);
  EXPECT_THAT(list.entries[0].gpus, testing::ElementsAre(3));
  EXPECT_THAT(cost_of(list.entries[0]), about(0.06));
  EXPECT_EQ(list.entries[1].cost, Duration{});
  EXPECT_TRUE(list.entries[1].masked);
  EXPECT_THAT(Seconds{list.entries[1].cost_alone.value()}.count(), about(0.04));
  EXPECT_THAT(Seconds{list.all_faults.value()}.count(), about(0.1));
}

TEST(Blame, KeepsTheDrawsOfTheOtherFaults) {
  const BlameList list = explained(on_one_switch(5) +
                                   collective_line("op: all_reduce, algorithm: ring, size: 1 MB, "
                                                   "ranks: [0, 1, 2, 3]") +
                                   R"(faults:
  - {rank: 4, delay: 1 s}
  - {link: [g4, leaf], bandwidth: 1%}
  - {rank: 1, delay: {distribution: exponential, mean: 1 ms}}
  - {link: [g1, leaf], jitter: 1 ms})")
                             .blame;
  ASSERT_EQ(list.entries.size(), 4);
  EXPECT_GT(list.entries[1].cost, Duration{});
  EXPECT_EQ(list.entries[2].cost, Duration{});  // g4 takes no part
  EXPECT_EQ(list.entries[3].cost, Duration{});
}

TEST(Blame, NamesTheContendedLinks) {
  const Blame blame =
      explained(on_two_leaves(2, "adaptive") + four_flows_across).blame.entries.at(0);
  EXPECT_THAT(blame.cause, HasSubstr("contended"));
  EXPECT_THAT(cost_of(blame), about(0.1));
}

// With a spine for each flow, all time past 0.1 s is lost to collisions.
TEST(Blame, NamesEcmpCollisions) {
  const RunResult result =
      run_ideal(on_two_leaves(4, "ecmp") + four_flows_across + "trials: 50", {.explain = true});
  const Blame& blame = result.explanation.value().blame.entries.at(0);
  EXPECT_THAT(blame.cause, HasSubstr("ecmp"));
  EXPECT_THAT(cost_of(blame), about(result.time.count() - 0.1));
}

TEST(Blame, LeavesACostWithinTheChaosUnresolved) {
  const std::string all_to_all =
      "cluster: {nodes: 64, network: {type: leaf_spine, nodes_per_leaf: 8, bandwidth: 10 GB/s}}\n" +
      collective_line("op: all_to_all, algorithm: pairwise, size: 64 MB");
  const BlameList chaotic =
      explained(all_to_all + "faults: [{rank: 63, delay: 1 ns, start: 1 s}]").blame;
  EXPECT_GT(chaotic.chaotic_spread, Duration{});
  for (const Blame& blame : chaotic.entries) {
    if (blame.cause != "contended") {
      EXPECT_EQ(blame.unresolved, !blame.cause.starts_with("ecmp")) << blame.cause;
    }
  }
  EXPECT_EQ(explained(on_two_leaves(1, "ecmp") + four_flows_across).blame.chaotic_spread,
            Duration{});
}

TEST(LowerBound, IsMetByTheBestAlgorithms) {
  const std::string plain =
      "cluster: {nodes: 4, network: {type: single_switch, bandwidth: 10 GB/s}}\n";
  EXPECT_THAT(explained(plain + ring_of_four).bound.time.count(), about(0.15));
  // A switch that adds needs each buffer only once.
  EXPECT_THAT(explained(on_one_switch(4) + ring_of_four).bound.time.count(), about(0.1));
  // Sixteen blocks of 0.1 GB cross one spine each way.
  EXPECT_THAT(explained(on_two_leaves(1, "ecmp") + collective_line("op: all_to_all, size: 800 MB"))
                  .bound.time.count(),
              about(0.16));
}

void expect_a_sound_explanation(const RunResult& result) {
  const Explanation& explanation = result.explanation.value();
  EXPECT_LE(explanation.bound.time, result.time * (1 + 1e-6));
  const CriticalPath& path = explanation.path.value();
  Duration end{};
  for (const PathSegment& segment : path.segments) {
    EXPECT_EQ(segment.from, std::exchange(end, segment.to));
  }
  EXPECT_THAT(Seconds{end}.count(), about(result.time.count()));
  EXPECT_EQ(std::accumulate(path.totals.begin(), path.totals.end(), Duration{}), end);
  // A walk that lost its way would charge the gap to a late rank.
  EXPECT_EQ(spent_on(explanation, Spent::late_rank), 0);
}

TEST(Explanation, HoldsForEveryAlgorithmAndLibrary) {
  const std::vector<std::string> clusters{
      on_one_switch(5, "latency: 1 us, jitter: 1 us"), on_two_leaves(2, "ecmp"),
      pod("dgx-h100", 2, "sharp: true"), pod("{gpu: a100, gpus: 4, nics: 1}", 3, "latency: 2 us"),
      "cluster: {nodes: 8, network: {type: torus, bandwidth: 10 GB/s, latency: 1 us}}\n"};
  std::mt19937 random{5};
  int explained_runs = 0;
  for (const std::string& cluster : clusters) {
    for (const std::string_view op : operation_names) {
      for (const std::string_view algorithm : algorithm_names) {
        const bool nccl = cluster.find("node:") != std::string::npos && random() % 2 == 0;
        const std::string text = fmt::format(
            "{}library: {}\ncollective: {{op: {}, algorithm: {}, size: {}, iterations: {}}}",
            cluster, nccl ? "nccl" : "ideal", op, algorithm, 4 << (random() % 21),
            1 + random() % 2);
        SCOPED_TRACE(text);
        try {
          expect_a_sound_explanation(
              run_scenario(scenario_of(text), {.check = {CheckMode::off}, .explain = true}));
          ++explained_runs;
        } catch (const InvalidConfig&) {
          continue;  // the algorithm does not apply
        }
      }
    }
  }
  EXPECT_GT(explained_runs, 100);
}

}  // namespace
}  // namespace collsim
