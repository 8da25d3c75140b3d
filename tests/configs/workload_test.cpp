#include <cstring>

#include "sim/workloads/one_call.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string two_dgx =
    "cluster: {nodes: 2, node: dgx-h100, network: {type: single_switch, bandwidth: 400 Gb/s}}\n";

Collective collective_of(const std::string& yaml, const std::string& cluster = eight_gpus) {
  return lone_collective(scenario_of(cluster + "collective: " + yaml).workload).value();
}

template <typename Element>
std::vector<Element> listed_input(const Collective& collective, Rank rank) {
  const auto& bytes = collective.data.listed->at(rank);
  std::vector<Element> elements(bytes.size() / sizeof(Element));
  std::memcpy(elements.data(), bytes.data(), bytes.size());
  return elements;
}

std::string warnings_of(const std::vector<std::string>& sets) {
  ParseContext context;
  read_scenario(document_of(ring_of_1_gb, sets), context);
  std::string all;
  for (const auto& warning : context.warnings) all += to_text(warning, "warning");
  return all;
}

TEST(CollectiveReader, TakesTheSpellingsUsersKnow) {
  const auto collective = collective_of(
      "{Op: ReduceScatter, algo: Halving-Doubling, datatype: half, redop: AVG, size: 1K, "
      "chunkSize: 64, iters: 3, root: 2, data: Ones}");
  EXPECT_EQ(collective.op, Operation::reduce_scatter);
  EXPECT_EQ(collective.algorithm, Algorithm::halving_doubling);
  EXPECT_EQ(collective.type, DataType::fp16);
  EXPECT_EQ(collective.reduction, Reduction::mean);
  EXPECT_EQ(collective.count, 512);
  EXPECT_EQ(collective.chunk_size, 64_B);
  EXPECT_EQ(collective.iterations, 3);
  EXPECT_EQ(collective.root, 2);
  EXPECT_EQ(collective.data.kind, InputData::Kind::ones);
}

TEST(CollectiveReader, AShapeIsOneRanksInput) {
  const auto split = collective_of("{op: reduce_scatter, shape: [2, 3, 16, 5], dim: -2}");
  EXPECT_EQ(split.count, 2 * 3 * 16 * 5);
  EXPECT_EQ(split.rows, 2 * 3);
  const auto joined = collective_of("{op: all_gather, shape: [2, 3], dim: 1}");
  EXPECT_EQ(joined.count, 8 * 2 * 3);
  EXPECT_EQ(joined.rows, 2);
  EXPECT_EQ(collective_of("{op: all_reduce, shape: [2, 3], dim: 1}").rows, 1);
  EXPECT_EQ(collective_of("{op: scatter, shape: [0, 8], dim: 1}").rows, 1);
}

TEST(CollectiveReader, RanksGoByNumberNameNodeOrRange) {
  EXPECT_THAT(collective_of("{op: bcast, size: 8, ranks: [7, g0, 2-3, 'G[5-6]']}").ranks,
              ElementsAre(7, 0, 2, 3, 5, 6));
  EXPECT_THAT(collective_of("{op: bcast, size: 8, ranks: [node1, node0.gpu3]}", two_dgx).ranks,
              ElementsAre(8, 9, 10, 11, 12, 13, 14, 15, 3));
  EXPECT_EQ(collective_of("{op: bcast, size: 8, ranks: all}").rank_count(), 8);
}

TEST(CollectiveReader, WarnsOfRanksThatLookLikeACount) {
  EXPECT_THAT(warnings_of({"collective.ranks=4"}), HasSubstr("0-3 for the first 4"));
  EXPECT_EQ(warnings_of({"collective.ranks=[4]"}), "");
}

TEST(CollectiveReader, AShapeWrittenAsAProductIsShownTheList) {
  EXPECT_THAT(complaint_of([] { collective_of("{op: all_reduce, shape: 32x128}"); }),
              HasSubstr("as a list"));
}

TEST(CollectiveReader, NestedDataGivesTheShape) {
  const auto collective = collective_of(
      "{op: gather, ranks: 0-1, dim: 1, data: [[[1, 2], [3, 4]], [[0.5, -6], [1e3, .inf]]]}");
  EXPECT_EQ(collective.count, 8);
  EXPECT_EQ(collective.rows, 2);
  EXPECT_THAT(listed_input<float>(collective, 1), ElementsAre(0.5, -6, 1000, HUGE_VALF));
}

TEST(CollectiveReader, ListedIntegersAreExact) {
  const auto listed = [](const std::string& type, const std::string& values) {
    return collective_of("{op: reduce, ranks: 0, dtype: " + type + ", data: [[" + values + "]]}");
  };
  EXPECT_THAT(
      listed_input<std::int64_t>(listed("int64", "-9223372036854775808, 9007199254740993"), 0),
      ElementsAre(INT64_MIN, (std::int64_t{1} << 53) + 1));
  EXPECT_THAT(listed_input<std::uint64_t>(listed("uint64", "18446744073709551615"), 0),
              ElementsAre(UINT64_MAX));
  EXPECT_THAT(listed_input<std::int8_t>(listed("int8", "-128, 127"), 0), ElementsAre(-128, 127));
}

TEST(CollectiveReader, APartElementRoundsDownWithAWarning) {
  EXPECT_EQ(collective_of("{op: all_reduce, size: 11}").count, 2);
  EXPECT_THAT(warnings_of({"collective.size=11"}), HasSubstr("the size is 8 bytes"));
}

TEST(ScenarioReader, TakesFlowsAndTheTopKeys) {
  const auto scenario = scenario_of(eight_gpus + R"(
version: 1
library: {name: Ideal}
x-flow: &flow {size: 1 MB, start: 2 ms}
flows: [{<<: *flow, from: g3, to: 5}]
faults:
seed: 18446744073709551615
trials: 1_000)");
  const auto flow = flows_of(scenario.workload)->at(0);
  EXPECT_EQ(std::tuple(flow.from, flow.to, flow.size, flow.start),
            std::tuple(3, 5, 1000000_B, 2ms));
  EXPECT_EQ(scenario.seed, UINT64_MAX);
  EXPECT_EQ(scenario.trials, 1000);
}

TEST(FaultsReader, RanksAndNodes) {
  const auto faults = scenario_of(two_dgx + R"(collective: {op: all_reduce, size: 1M}
faults:
  - {rank: 3, delay: 2 ms, start: 1 ms, duration: 2 ms, every: 5 ms}
  - {node: 1, slowdown: 1.5})")
                          .faults.ranks;
  ASSERT_EQ(faults.size(), 2);
  EXPECT_THAT(faults[0].gpus, ElementsAre(3));
  EXPECT_EQ(faults[0].delay, Distribution::fixed(2ms));
  const auto window = faults[0].window;
  EXPECT_EQ(std::tuple(window.start, window.duration, window.every), std::tuple(1ms, 2ms, 5ms));
  EXPECT_THAT(faults[1].gpus, ElementsAre(8, 9, 10, 11, 12, 13, 14, 15));
  EXPECT_EQ(faults[1].slowdown, 1.5);
}

TEST(FaultsReader, AllIsEveryGpu) {
  for (const std::string subject : {"rank", "node"}) {
    const auto scenario = scenario_of(ring_of_1_gb, {"faults={" + subject + ": all, delay: 1 ms}"});
    EXPECT_EQ(scenario.faults.ranks.at(0).gpus.size(), 8);
  }
}

TEST(FaultsReader, LinksDirectionsAndParallelCables) {
  // Cable 3 joins g3 to the leaf at 50 GB/s, and cable 8 does again at 100 GB/s.
  const auto faults = [](const std::string& fault) {
    return scenario_of(ring_of_1_gb, {"cluster.links.1={between: [leaf, g3], bandwidth: 100 GB/s}",
                                      "faults.0=" + fault})
        .faults.links;
  };
  const auto first = faults("{link: [g3, leaf], bandwidth: 50%, latency: 1 us}").at(0);
  EXPECT_THAT(first.links, ElementsAre(6, 7));
  EXPECT_EQ(std::tuple(first.share, first.latency), std::tuple(0.5, 1us));

  const auto both = faults("{link: [leaf, g3], bandwidth: 25 GB/s, one_way: true, cables: all}");
  ASSERT_EQ(both.size(), 2);
  EXPECT_EQ(std::tuple(both[0].share, both[0].links), std::tuple(0.25, std::vector<LinkId>{16}));
  EXPECT_EQ(std::tuple(both[1].share, both[1].links), std::tuple(0.5, std::vector<LinkId>{7}));

  const auto down = faults("{switch: leaf, down: true, reroute_delay: 3 ms}").at(0);
  EXPECT_EQ(down.links.size(), 2 * 9);
  EXPECT_EQ(std::tuple(down.share, down.whole_switch, down.reroute_delay), std::tuple(0, 8U, 3ms));
}

TEST(FaultsReader, ANicIsItsCable) {
  for (const std::string subject : {"nic: Node1.nic2", "link: [node1.nic2, leaf0]"}) {
    const auto scenario = scenario_of(two_dgx + "collective: {op: all_reduce, size: 1M}",
                                      {"faults.0={" + subject + ", down: true, one_way: true}"});
    const auto& links = scenario.faults.links.at(0).links;
    ASSERT_EQ(links.size(), 1);
    EXPECT_EQ(scenario.cluster->name(scenario.cluster->source(links[0])), "node1.gpu2");
    EXPECT_EQ(scenario.cluster->name(scenario.cluster->target(links[0])), "leaf0");
  }
}

TEST(FaultsReader, WarnsOfWhatCanHaveNoEffect) {
  const auto warnings = [](const std::string& fault) {
    return warnings_of({"collective.ranks=0-3", "faults.0=" + fault});
  };
  for (const auto* fault :
       {"{rank: 1}", "{rank: 5, delay: 1 ms}", "{rank: 1, slowdown: 2}",
        "{rank: 1, delay: 1 ms, duration: 0}", "{link: [g1, leaf], bandwidth: 400 Gb/s}",
        "{link: [g5, leaf], down: true}", "{switch: leaf, down: false}"}) {
    EXPECT_THAT(warnings(fault), HasSubstr("no effect")) << fault;
  }
  for (const auto* fault : {"{rank: 3-5, delay: 1 ms}", "{link: [g1, leaf], jitter: 1 us}",
                            "{switch: leaf, down: on}"}) {
    EXPECT_EQ(warnings(fault), "") << fault;
  }
}

}  // namespace

}  // namespace collsim
