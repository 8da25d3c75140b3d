// The `calls` model, on cases that can be worked by hand.
#include "sim/studies/run/prepare.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const RunOptions by_calls{.check = {CheckMode::off}, .fidelity = Fidelity::calls};
const RunOptions exactly{.check = {CheckMode::off}, .exact = true};

/// On four GPUs of `on_one_switch` it takes 0.15 s.
const std::string one_ring = "collective: {op: all_reduce, algorithm: ring, size: 1 GB}";

double seconds_by_calls(const std::string& text) { return run_ideal(text, by_calls).time.count(); }

TEST(Calls, TheModelFollowsFromTheWorkloadsSizeAlone) {
  const auto model_of = [](int chunk_bytes, const std::string& more) {
    const std::string call = fmt::format(
        "op: all_reduce, algorithm: ring, size: 1 GB, dtype: uint8, chunk_size: {}", chunk_bytes);
    return run_ideal(
               on_one_switch(4, more) + collective_line(call) + "faults: [{rank: 1, delay: 1 ms}]",
               {.check = {CheckMode::off}})
        .timed.fidelity;
  };
  for (const char* more : {"", "latency: 1 us, jitter: 100 ns"}) {
    EXPECT_EQ(model_of(10'000, more), Fidelity::messages);  // 600,000 of them
    EXPECT_EQ(model_of(1000, more), Fidelity::calls);       // 6 million
  }
}

TEST(Calls, AreNotChosenWhereEachMessageHasItsOwnConnection) {
  const auto model_of = [](int iterations) {
    const auto call =
        fmt::format("op: all_to_all, algorithm: pairwise, size: 1 GiB, iterations: {}", iterations);
    return fidelity_of(scenario_of(on_one_switch(1024) + collective_line(call)), {});
  };
  EXPECT_EQ(model_of(4), Fidelity::messages);  // 4.2 million of them, on a million connections
  EXPECT_EQ(model_of(5), Fidelity::calls);
}

TEST(Calls, TwoThatMeetShareTheirLinks) {
  EXPECT_THAT(seconds_by_calls(on_one_switch(4) + "steps: [{" + one_ring + "}, {after: [], " +
                               one_ring + "}]"),
              about(0.3));
}

TEST(Calls, TwoInARowDoNot) {
  const RunResult result =
      run_ideal(on_one_switch(4) + "steps: [{" + one_ring + "}, {" + one_ring + "}]", by_calls);
  EXPECT_THAT(result.time.count(), about(0.3));
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST(Calls, ARivalThatStartsLaterSlowsOnlyTheRest) {
  // The first has 0.1 s of its work left when the second starts, and needs 0.2 s for it.
  EXPECT_THAT(seconds_by_calls(on_one_switch(4) + "steps: [{name: first, " + one_ring + R"(},
    {name: gap, after: [], compute: 50 ms}, {after: gap, )" +
                               one_ring + R"(},
    {after: first, compute: 1 s}])"),
              about(0.05 + 0.2 + 1));
}

TEST(Calls, ACallsOwnConnectionsShareALink) {
  // 16 pairs send 0.1 GB each way over the one spine.
  EXPECT_THAT(seconds_by_calls(on_two_leaves(1, "ecmp") +
                               collective_line("op: all_to_all, algorithm: naive, size: 800 MB")),
              about(0.16));
}

TEST(Calls, TheRestGoesAtThePaceOfTheChangedNetwork) {
  // A third is done when the link halves.
  EXPECT_THAT(seconds_by_calls(on_one_switch(4) + one_ring +
                               "\nfaults: [{link: [g1, leaf], bandwidth: 50%, start: 50 ms}]"),
              about(0.05 + 2 * 0.1));
}

TEST(Calls, PausesAddUpInARingButNotWhereNobodyWaits) {
  const std::string pauses = R"(faults: [{rank: 1, pause: 60 ms, start: 10 ms},
    {rank: 2, pause: 60 ms, start: 100 ms}])";
  // Rank 2 has its own part to send, so it can lead rank 1 by one step of 25 ms.
  EXPECT_NEAR(seconds_by_calls(on_one_switch(4) + pauses + "\n" +
                               collective_line("op: all_reduce, algorithm: ring, size: 1 GB, "
                                               "chunk_size: 1 MB")),
              0.15 + 2 * 0.06 - 0.025, 1e-3);
  EXPECT_THAT(seconds_by_calls(on_one_switch(4) + pauses + "\n" +
                               collective_line("op: all_to_all, algorithm: naive, size: 1 GB")),
              about(0.075));  // what is on the wire goes on
}

TEST(Calls, PausesAtRandomAddUpOnlyAlongTheWaits) {
  // Some rank is paused nine tenths of the time, so a call that stopped for each would take ten
  // times as long.
  for (const char* algorithm : {"ring", "tree", "double_tree", "sharp"}) {
    for (const char* chunks : {"", ", chunk_size: 100 kB"}) {
      const std::string text =
          on_one_switch(32, "latency: 1 us") +
          "faults: [{rank: all, pause: 200 us, every: 3 ms, at_random: true}]\n" +
          collective_line(fmt::format(
              "op: all_reduce, size: 10 MB, iterations: 40, algorithm: {}{}", algorithm, chunks));
      EXPECT_NEAR(seconds_by_calls(text) / run_ideal(text, exactly).time.count(), 1, 1.0 / 3)
          << text;
    }
  }
}

TEST(Calls, APauseOfAnyRailsHeadHoldsTheCallUp) {
  for (const int rank : {0, 2, 13, 31}) {
    const std::string text = pod("dgx-h100", 4, "sharp: true") + fmt::format(R"(
collective: {{op: all_gather, algorithm: nvls, size: 1 GiB}}
faults: [{{rank: {}, pause: 50 ms, start: 1 ms}}])",
                                                                             rank);
    EXPECT_GT(run_scenario(scenario_of(text), by_calls).time.count(), 0.051) << rank;
  }
}

TEST(Calls, AParentThatAlternatesBetweenItsChildrenFillsItsLink) {
  // The root has five children. The chunks in flight add at most five hops of 10 us.
  EXPECT_NEAR(seconds_by_calls(
                  on_one_switch(32) +
                  collective_line(
                      "op: broadcast, algorithm: binomial_tree, size: 10 MB, chunk_size: 100 kB")),
              5e-3, 5e-5);
}

TEST(Calls, BroadcastsInARowFollowEachOtherDownTheRing) {
  // A call holds the second rank for 10 chunks of 0.1 ms and one more to pass the last on. The
  // final chunk then has 5 hops to go.
  EXPECT_NEAR(
      seconds_by_calls(
          on_one_switch(8) +
          collective_line(
              "op: broadcast, algorithm: ring, size: 10 MB, chunk_size: 1 MB, iterations: 100")),
      100 * 1.1e-3 + 5e-4, 5e-4);
}

TEST(Calls, TheRootOfABroadcastLeavesWhenItHasSent) {
  EXPECT_THAT(
      seconds_by_calls(on_one_switch(8) +
                       R"(steps: [{collective: {op: broadcast, algorithm: ring, size: 10 MB}},
    {ranks: 0, compute: 1 s}])"),
      about(0.001 + 1));
}

TEST(Calls, EqualRanksAreSimulatedOnce) {
  const auto ranks_under = [](const std::string& faults) {
    const std::string text = pod("dgx-h100", 8) + "faults: [" + faults + R"(]
steps: [{repeat: 20, steps: [{compute: 1 ms}, {groups: {size: 8}, collective: {op: all_gather, size: 64 MiB}}]}])";
    return run_scenario(scenario_of(text), by_calls).timed.simulated_ranks;
  };
  EXPECT_EQ(ranks_under(""), 1);
  EXPECT_EQ(ranks_under("{rank: 9, slowdown: 2}"), 3);  // it, its node's others, and the rest
}

TEST(Calls, ALargeErrorIsMeasuredAndWarnedOf) {
  // The root takes in three parts of 0.1 s, two of them before rank 3 comes. As one flow, all three
  // wait for that rank.
  const std::string text = on_one_switch(4) + "faults: [{rank: 3, delay: 200 ms}]\n" +
                           collective_line("op: gather, algorithm: naive, size: 4 GB");
  const RunResult exact = run_ideal(text, exactly);
  EXPECT_THAT(exact.time.count(), about(0.3));
  EXPECT_EQ(exact.timed.relative_error, 0);
  const RunResult whole = run_ideal(text, by_calls);
  EXPECT_THAT(whole.time.count(), about(0.5));
  EXPECT_GE(whole.timed.relative_error, 0.2 / 0.5);
  EXPECT_THAT(whole.warnings, ElementsAre(HasSubstr("--fidelity messages")));
}

TEST(Calls, AWideAllToAllKeepsItsJitter) {
  for (const char* network : {"", "latency: 1 us, jitter: 20 us"}) {
    const Scenario scenario = scenario_of(pod("dgx-h100", 130, network) +
                                          collective_line("op: all_to_all, size: 8320 KiB"));
    const RunResult quick = run_scenario(scenario, {.check = {CheckMode::off}});
    EXPECT_TRUE(quick.timed.is_bundled);
    EXPECT_NEAR(quick.time / run_scenario(scenario, exactly).time, 1, *network == 0 ? 0.01 : 0.1);
  }
}

}  // namespace
}  // namespace collsim
