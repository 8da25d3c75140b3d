#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

/// Six steps of 25 ms when healthy.
std::string ring_with(const std::string& faults, const std::string& more_keys = "") {
  return on_one_switch(4) +
         collective_line("op: all_reduce, algorithm: ring, size: 1 GB, " + more_keys) +
         "faults: [" + faults + "]";
}

/// 100 ms each way when healthy.
std::vector<double> there_and_back_with(const std::string& faults) {
  return finishes_of(run_ideal(
      on_one_switch(2) + "flows: [{from: g0, to: g1, size: 1 GB}, {from: g1, to: g0, size: 1 GB}]" +
      "\nfaults: [" + faults + "]"));
}

double across_four_spines_with(const std::string& faults) {
  return ideal_seconds(on_two_leaves(4, "adaptive") + four_flows_across + "faults: [" + faults +
                       "]");
}

TEST(Faults, ALateRankHoldsUpEachIteration) {
  EXPECT_THAT(ideal_seconds(ring_with("{rank: 2, delay: 7 ms}")), about(0.157));
  EXPECT_THAT(ideal_seconds(ring_with("{rank: 2, delay: 7 ms}", "iterations: 3")), about(0.471));
  EXPECT_THAT(ideal_seconds(ring_with("{rank: 2, delay: 7 ms}, {rank: 2, delay: 1 ms}")),
              about(0.158));
}

TEST(Faults, OnlyThoseWhoNeedALateRankWait) {
  const auto result = run_ideal(on_one_switch(3) + R"(faults: [{rank: 2, delay: 1 s}]
collective: {op: broadcast, algorithm: naive, size: 1 GB})");
  EXPECT_THAT(finishes_of(result), ElementsAre(about(1.1), about(0.1), about(1.1)));
}

TEST(Faults, ASlowRankReducesSlowly) {
  // 0.1 s on the wire, then 1 GB at a third of 20 GB/s.
  EXPECT_THAT(ideal_seconds(R"(cluster:
  nodes: 2
  node: {reduce_bandwidth: 20 GB/s}
  network: {type: single_switch, bandwidth: 10 GB/s}
collective: {op: reduce, algorithm: naive, size: 1 GB}
faults: [{rank: 0, slowdown: 3}])"),
              about(0.1 + 0.15));
}

TEST(Faults, ARingRunsAtItsSlowestLink) {
  EXPECT_THAT(ideal_seconds(ring_with("{link: [g1, leaf], bandwidth: 25%}")), about(0.6));
  EXPECT_THAT(ideal_seconds(ring_with("{link: [g1, leaf], bandwidth: 2 GB/s}")), about(0.75));
}

TEST(Faults, FactorsMultiplyAndLatenciesAdd) {
  const std::string fault = "{link: [g0, leaf], bandwidth: 50%, latency: 1 ms, one_way: true}";
  EXPECT_THAT(there_and_back_with(fault + ", " + fault), ElementsAre(about(0.402), about(0.1)));
}

TEST(Faults, TrafficWaitsOutAnOutageAndKeepsItsBytes) {
  EXPECT_THAT(ideal_seconds(ring_with("{switch: leaf, down: true, start: 30 ms, duration: 9 ms}")),
              about(0.159));
  // Up for the first 30 ms of every 40, so the fourth spell sends the last 10 ms.
  EXPECT_THAT(there_and_back_with(
                  "{link: [g0, leaf], down: true, start: 30 ms, duration: 10 ms, every: 40 ms}"),
              ElementsAre(about(0.13), about(0.13)));
}

TEST(Faults, AdaptiveRoutingUsesWhatIsLeft) {
  EXPECT_THAT(across_four_spines_with("{switch: spine1, down: true}"), about(4 / 30.0));
  EXPECT_THAT(across_four_spines_with("{link: [right, spine2], bandwidth: 20%}"), about(4 / 32.0));
  EXPECT_THAT(across_four_spines_with("{switch: spine1, down: true, start: 25 ms}"),
              about(0.025 + 3 / 30.0));
  EXPECT_THAT(
      across_four_spines_with("{switch: spine1, down: true, start: 25 ms, reroute_delay: 4 ms}"),
      about(0.029 + 3 / 30.0));
}

TEST(Faults, EcmpMovesOffADeadSpine) {
  const auto result = run_ideal(on_two_leaves(2, "ecmp") + four_flows_across +
                                "faults: [{switch: spine0, down: true}]\ntrials: 20");
  EXPECT_THAT(result.trials.value().mean.count(), about(0.4));
}

TEST(Faults, SharpBuildsItsTreeAroundADeadSpine) {
  for (const std::string spine : {"spine0", "spine1"}) {
    EXPECT_THAT(ideal_seconds(R"(cluster:
  nodes: 8
  network: {type: leaf_spine, switch_ports: 4, bandwidth: 10 GB/s, sharp: true}
collective: {op: all_reduce, algorithm: sharp, size: 1 GB}
faults: [{down: true, switch: )" +
                              spine + "}]"),
                DoubleNear(0.101, 0.001));
  }
}

TEST(Faults, ACutOffGpuIsNamedWithTheLink) {
  EXPECT_THAT(stall_of([] { run_ideal(ring_with("{link: [g2, leaf], down: true, start: 1 ms}")); }),
              AllOf(HasSubstr("cannot reach"), HasSubstr("g2"), HasSubstr("leaf")));
}

TEST(Faults, ADeadNicOpensNoRouteThroughANeighbour) {
  const std::string text = R"(cluster:
  nodes: 2
  node: {gpus: 2, nvlink: {bandwidth: 100 GB/s}}
  network: {type: single_switch, bandwidth: 10 GB/s}
flows: [{from: node0.gpu1, to: node1.gpu0, size: 1 GB}]
faults: [{nic: node0.nic1, down: true}])";
  EXPECT_THAT(stall_of([&] { run_ideal(text); }), HasSubstr("node0.gpu1 cannot reach node1.gpu0"));
}

TEST(Faults, OutagesThatTakeTurnsForEverEndTheRun) {
  EXPECT_THAT(stall_of([] {
                there_and_back_with(
                    "{link: [g0, leaf], down: true, duration: 1 ms, every: 2 ms}, "
                    "{link: [g1, leaf], down: true, duration: 1 ms, every: 2 ms, start: 1 ms}");
              }),
              HasSubstr("cannot reach"));
}

TEST(Faults, ARunThatOutlastsTheClockSaysSo) {
  EXPECT_THAT(stall_of([] { there_and_back_with("{link: [g0, leaf], bandwidth: 1 B/s}"); }),
              HasSubstr("50 days"));
}

TEST(Faults, EvenPausesAreSummedAndNotWalked) {
  const auto seconds_with = [](const std::string& window) {
    return ideal_seconds(on_one_switch(2) + "steps: [{compute: 1 h}]\n" +
                         "faults: [{rank: 0, pause: 1 us, every: 4 us" + window + "}]\n");
  };
  EXPECT_DOUBLE_EQ(seconds_with(""), 4800);
  EXPECT_DOUBLE_EQ(seconds_with(", start: 100 s, duration: 400 s"), 3700);
}

TEST(Faults, ARangeNamesSeveralNics) {
  const std::string text =
      R"(cluster: {nodes: 4, network: {type: single_switch, bandwidth: 10 GB/s}}
flows: [{from: 0, to: 3, size: 1 GB}, {from: 3, to: 1, size: 1 GB}]
faults: [{nic: "node[0-1].nic0", bandwidth: 50%}])";
  EXPECT_THAT(finishes_of(run_ideal(text)), testing::Each(about(0.2)));
}

}  // namespace
}  // namespace collsim
