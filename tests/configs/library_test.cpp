#include "configs/bench_reader.hpp"
#include "sim/libraries/nccl/settings.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string two_h100_nodes = R"(cluster:
  nodes: 2
  node: dgx-h100
  network: {type: single_switch, bandwidth: 400 Gb/s}
collective: {op: all_reduce, size: 1 MB}
)";

NcclSettings settings_with(const std::vector<std::string>& sets) {
  const auto settings = scenario_of(two_h100_nodes, sets).nccl;
  if (!settings) throw std::runtime_error{"the library is not nccl"};
  return *settings;
}

std::string complaint_about_setting(const std::string& change) {
  return complaint_of([&] { scenario_of(two_h100_nodes, {change}); });
}

TEST(Library, IsNcclWhereTheGpusHaveAModel) {
  EXPECT_TRUE(scenario_of(two_h100_nodes).nccl);
  EXPECT_TRUE(scenario_of(two_h100_nodes, {"library=RCCL"}).nccl);
  EXPECT_FALSE(scenario_of(two_h100_nodes, {"library=ideal"}).nccl);
  EXPECT_FALSE(scenario_of(ring_of_1_gb).nccl);
}

TEST(Library, NeedsAModelForPlainGpus) {
  EXPECT_THAT(complaint_of([] { scenario_of(ring_of_1_gb + "library: nccl"); }),
              AllOf(HasSubstr("s.yaml:7"), HasSubstr("needs to know the GPU model")));
  EXPECT_TRUE(scenario_of(ring_of_1_gb + "library: {gpu: {like: a100}}").nccl);
}

TEST(Library, ReadsItsSettings) {
  const auto settings =
      settings_with({"library={protocol: LL128, channels: 12, nvls: off, pxn: no, queue_pairs: 4, "
                     "gpus_per_thread: 8}"});
  EXPECT_TRUE(settings.protocols.allows(Operation::all_reduce, Protocol::ll128));
  EXPECT_FALSE(settings.protocols.allows(Operation::all_reduce, Protocol::ll));
  EXPECT_EQ(settings.fewest_channels, 12);
  EXPECT_EQ(settings.most_channels, 12);
  EXPECT_FALSE(settings.nvls);
  EXPECT_FALSE(settings.pxn);
  EXPECT_EQ(settings.queue_pairs, 4);
  EXPECT_EQ(settings.gpus_per_thread, 8);

  const auto automatic = settings_with({"library={protocol: auto, channels: Auto}"});
  EXPECT_FALSE(automatic.protocols.covers(Operation::all_reduce));
  EXPECT_EQ(automatic.most_channels, most_nccl_channels);
}

TEST(Library, AFigureLeavesItsNeighboursToThePreset) {
  const auto preset = settings_with({}).gpu.protocols.ll;
  const auto changed = settings_with({"library={GPU: {LL: {Hop-Latency: 3 us}}}"}).gpu.protocols.ll;
  EXPECT_EQ(changed.hop_latency, std::chrono::microseconds{3});
  EXPECT_EQ(changed.channel_bandwidth, preset.channel_bandwidth);
}

TEST(Library, LikeReplacesTheClustersPresetWhole) {
  EXPECT_EQ(settings_with({}).gpu.nvls.channels, 16);
  EXPECT_EQ(settings_with({"library.gpu.like=a100"}).gpu.nvls.channels, 0);
  const auto simple_hop = [](const std::vector<std::string>& sets) {
    return settings_with(sets).network.protocols.simple.hop_latency;
  };
  EXPECT_EQ(simple_hop({"library.network.like=efa"}),
            simple_hop({"cluster.network.transport=efa"}));
  EXPECT_NE(simple_hop({"library.network.like=efa"}), simple_hop({}));
  EXPECT_EQ(simple_hop({"library.network.like=efa4"}),
            simple_hop({"cluster.network.transport=efa", "cluster.node=dgx-b200"}));
}

TEST(Library, IdealWarnsOfSettingsThatItIgnores) {
  ParseContext context;
  read_scenario(document_of(two_h100_nodes + "library: {name: ideal, pxn: no}"), context);
  ASSERT_EQ(context.warnings.size(), 1);
  EXPECT_THAT(context.warnings.front().problem, HasSubstr("'pxn' has no effect"));
}

TEST(Library, RefusesBadSettings) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"library=mpi", "unknown library 'mpi'"},
      {"library.protocol=fast", "unknown protocol 'fast'"},
      {"library.channels=0", "at least 1"},
      {"library.channels=65", "at most 64"},
      {"library.queue_pairs=129", "at most 128"},
      {"library.gpu=h100", "must be a mapping"},
      {"library.gpu.like=v100", "unknown gpu preset 'v100'"},
      {"library.network.like=tcp", "unknown network preset 'tcp'"},
      {"library.network.efficiency=1.5", "at most 1"},
      {"library.network.ll.startup=1 us", "'startup'"},
      {"library.gpu.kernel_latency=5", "unit"}};
  for (const auto& [change, message] : cases) {
    EXPECT_THAT(complaint_about_setting(change), HasSubstr(message));
  }
}

TEST(SharpKey, MakesTheSwitchesReduce) {
  const auto reduces_with = [](const std::string& value) {
    const auto cluster = scenario_of(two_h100_nodes, {"cluster.network.sharp=" + value}).cluster;
    return std::ranges::any_of(cluster->vertices, [](const Vertex& vertex) {
      return vertex.reduces && vertex.role != Role::nvswitch;
    });
  };
  EXPECT_TRUE(reduces_with("true"));
  EXPECT_TRUE(reduces_with("{trees: 2}"));
  EXPECT_FALSE(reduces_with("false"));
}

TEST(SharpKey, ReadsItsSettingsOnEitherKindOfCluster) {
  const std::string keys =
      "{bandwidth: 80 Gb/s, latency: 2 us, trees: 3, types: [half, float], reductions: avg}";
  for (const auto& scenario :
       {scenario_of(two_h100_nodes, {"cluster.network.sharp=" + keys}),
        scenario_of(ring_of_1_gb,
                    {"cluster.switches=[{name: leaf, sharp: true}]", "cluster.sharp=" + keys})}) {
    const SharpSpec& sharp = scenario.cluster->sharp;
    EXPECT_EQ(sharp.bandwidth, 10_GBps);
    EXPECT_EQ(sharp.latency, std::chrono::microseconds{2});
    EXPECT_EQ(sharp.trees, 3);
    EXPECT_THAT(sharp.types, ElementsAre("fp16", "fp32"));
    EXPECT_THAT(sharp.reductions, ElementsAre("mean"));
  }
}

TEST(SharpKey, RefusesBadSettings) {
  const std::vector<std::pair<std::string, std::string>> cases{{"maybe", "'maybe'"},
                                                               {"{trees: 0}", "at least 1"},
                                                               {"{types: []}", "one or more names"},
                                                               {"{types: fp7}", "'fp7'"},
                                                               {"{reductions: xor}", "'xor'"},
                                                               {"{rate: 1 GB/s}", "'rate'"}};
  for (const auto& [value, message] : cases) {
    EXPECT_THAT(complaint_about_setting("cluster.network.sharp=" + value), HasSubstr(message));
  }
}

TEST(Replay, FewerGpusKeepOnlyTheirShareOfTheNics) {
  const auto nics_left = [](int nics, int gpus) {
    ParseContext context;
    const auto own = read_bench(
        document_of(two_h100_nodes, {"cluster.node.nics=" + std::to_string(nics)}), context);
    const LoggedRun run{
        .where = Location::whole("a.log"), .ranks = {2L * gpus, 2L * gpus}, .nodes = 2};
    return bench_of_log(run, own, context).bench.scenario.cluster->nodes.front().nics.size();
  };
  EXPECT_EQ(nics_left(8, 1), 1);
  EXPECT_EQ(nics_left(16, 2), 4);
  EXPECT_EQ(nics_left(4, 3), 2);
  EXPECT_EQ(nics_left(4, 8), 4);
}

TEST(Replay, NamesTheLogWhoseShapeTheScenarioCannotTake) {
  ParseContext context;
  const auto own = read_bench(
      document_of(two_h100_nodes + "faults: [{nic: node1.nic0, bandwidth: 50%}]"), context);
  const LoggedRun run{.where = Location::whole("a.log"), .ranks = {8, 8}, .nodes = 1};
  EXPECT_THAT(complaint_of([&] { bench_of_log(run, own, context); }),
              AllOf(HasSubstr("s.yaml:6"), HasSubstr("a.log"), HasSubstr("'node1.nic0'")));
}

}  // namespace
}  // namespace collsim
