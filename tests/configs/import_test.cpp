#include <fmt/format.h>

#include "configs/importers/clusters/cluster_import.hpp"
#include "configs/importers/clusters/part_naming.hpp"
#include "configs/readers/part_names.hpp"
#include "configs/values/name_ranges.hpp"
#include "tests/configs/support.hpp"
#include "topologies/irregularities.hpp"
#include "topologies/survey.hpp"

namespace collsim {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using FoundCounts = std::vector<std::pair<std::string, std::int64_t>>;

ImportedCluster imported(const std::string& text, const std::string& node = {},
                         ImportOptions options = {}) {
  if (!node.empty()) read_import_node({"--node", scalar_tree(node, {}), {}}, {}, options);
  return import_cluster(text, Location::whole("f"), options);
}

std::int64_t cables_between(const Cluster& cluster, std::string_view a, std::string_view b) {
  std::int64_t count = 0;
  for (LinkId link = 0; link < cluster.links(); ++link) {
    if (cluster.name(cluster.source(link)) == a && cluster.name(cluster.target(link)) == b) ++count;
  }
  return count;
}

/// The spine has no record, so its cables appear from one end.
const std::string small_fabric = R"ib(# Topology file
vendid=0x2c9
Switch 41 "S-1" # "MF0;leaf-a:MQM8700/U1" enhanced port 0 lid 1 lmc 0
[1] "H-11"[1](11) # "n10 mlx5_0" lid 5 4xHDR
[2] "H-21"[1](21) # "n9 mlx5_0" lid 6 4xHDR
[3] "H-31"[1](31) # "store mlx5_0" lid 7 4xEDR
[4] "H-41"[1](41) # "MT4123 ConnectX6   Mellanox Technologies" lid 8 4xHDR
[5] "S-3"[1] # "MF0;top:MQM8700/U1" lid 3 4xHDR
[6] "S-3"[2] # "MF0;top:MQM8700/U1" lid 3 4xHDR
[41] "H-51"[1](51) # "Mellanox Technologies Aggregation Node" lid 9 4xHDR

Switch 41 "S-2" # "MF0;leaf-b:MQM8700/U1" enhanced port 0 lid 2 lmc 0
[1] "H-12"[1](12) # "n10 mlx5_1" lid 10 4xHDR
[2] "H-22"[1](22) # "n9 mlx5_1" lid 11 2xHDR
[5] "S-3"[3] # "MF0;top:MQM8700/U1" lid 3 4xHDR

Ca 1 "H-11" # "n10 mlx5_0"
[1](11) "S-1"[1] # lid 5 lmc 0 "MF0;leaf-a:MQM8700/U1" lid 1 4xHDR
)ib";

TEST(ImportIb, GroupsAdaptersIntoHostsAndKeepsEachCable) {
  const auto result = imported(small_fabric, "dgx-a100");
  const Cluster& cluster = result.cluster;
  EXPECT_THAT(result.wiring.found, IsSupersetOf(FoundCounts{{"switches", 3},
                                                            {"adapters", 6},
                                                            {"unnamed_adapters", 1},
                                                            {"aggregation_nodes", 1},
                                                            {"port_lines", 11},
                                                            {"links", 10},
                                                            {"switch_links", 3}}));
  ASSERT_THAT(result.wiring.hosts, ElementsAre("n9", "n10"));
  EXPECT_EQ(cluster.gpu_model, "a100");
  EXPECT_EQ(cables_between(cluster, "leaf-a", "top"), 2);
  EXPECT_EQ(cables_between(cluster, "n9.gpu3", "n9.nic0"), 1);
  EXPECT_EQ(cables_between(cluster, "n9.gpu4", "n9.nic1"), 1);
  const Cable& halved = cluster.cables[PartNames{cluster}.find_nic("n9.nic1").value()];
  EXPECT_EQ(halved.spec.bandwidth, 25_GBps / 2);
  EXPECT_EQ(cluster.name(halved.b), "leaf-b");
  EXPECT_EQ(cluster.vertices[halved.b].role, Role::leaf);
  EXPECT_THAT(result.yaml, HasSubstr(R"({name: "leaf-a", sharp: true})"));
  EXPECT_FALSE(cluster.vertices[halved.b].reduces);

  const auto odd = find_irregularities(cluster);
  ASSERT_EQ(odd.size(), 2);
  EXPECT_EQ(odd[0].parts.at(0).name, "leaf-b");
  EXPECT_EQ(odd[1].parts.at(0).name, "n9.nic1 to leaf-b");
}

TEST(ImportIb, NamesWhatItLeavesOut) {
  const auto notes = imported(small_fabric).wiring.left_out;
  ASSERT_EQ(notes.size(), 2);
  EXPECT_THAT(notes[0].names, ElementsAre("H-41"));
  EXPECT_THAT(notes[1].names, ElementsAre("store"));
  EXPECT_EQ(imported(small_fabric, "", {.hosts = field_of("all")}).cluster.gpus(), 4);
  EXPECT_THAT(imported(small_fabric, "", {.hosts = field_of("n9,store")}).wiring.hosts,
              ElementsAre("n9", "store"));
}

TEST(ImportSlurm, GivesATreeUplinksForAllBelow) {
  const auto result = imported(
      "switchname=a nodes=n[08-10] # rack\nSwitchName = b Nodes=m1, m2\nSwitchName=s "
      "Switches=a,\\\nb\n"
      "SwitchName=top Switches=s\nSwitchName=alone Nodes=x",
      "{gpu: h100, gpus: 8, nics: 4}",
      {.bandwidth = 25_GBps, .latency = 2us, .oversubscription = 2});
  EXPECT_THAT(result.wiring.hosts, ElementsAre("m1", "m2", "n08", "n09", "n10"));
  EXPECT_THAT(result.wiring.left_out.at(0).names, ElementsAre("x"));
  EXPECT_EQ(cables_between(result.cluster, "a", "s"), 3 * 4 / 2);
  EXPECT_EQ(cables_between(result.cluster, "s", "top"), 2 * 3 * 4 / 2);
  EXPECT_EQ(result.cluster.cables[result.cluster.nodes[0].nics.at(3).cable].spec,
            (LinkSpec{25_GBps, 2us}));
}

TEST(ImportSlurm, BlocksAreNvlinkDomainsOnlyWhereTheMachineHasThem) {
  const std::string blocks =
      "BlockName=r1 Nodes=n[1,3]\nBlockName=r2 Nodes=n[2,4-5]\nBlockSizes=2,4";
  const auto racks = imported(blocks, "gb200-nvl72").cluster;
  EXPECT_EQ(survey(racks).nvlink_domains, 2);
  EXPECT_EQ(racks.nodes[0].domain, racks.nodes[2].domain);
  EXPECT_EQ(survey(imported(blocks, "dgx-h100").cluster).nvlink_domains, 5);
}

TEST(ImportSimai, ServersGetTheFilesNvlinkAndModel) {
  const auto cluster =
      imported(
          "8 2 2 2 9 H800\n4 5 6 7\n0 4 1600Gbps 25ns 0\n1 4 1600Gbps 25ns 0\n2 5 1600Gbps 25ns 0\n"
          "3 5 1600Gbps 25ns 0\n0 6 200Gbps 0.0005ms 0\n1 7 200Gbps 0.0005ms 0\n6 2 200Gbps "
          "0.0005ms 0\n"
          "3 7 200Gbps 0.0005ms 0\n6 7 400Gbps 1us 0\n")
          .cluster;
  EXPECT_EQ(cluster.gpu_model, "h100");
  EXPECT_EQ(cluster.transport, Transport::roce);
  EXPECT_EQ(cluster.cables.size(), 9);
  EXPECT_EQ(cluster.cables[0].medium, Medium::nvlink);
  EXPECT_EQ(cluster.cables[0].spec, (LinkSpec{200_GBps, 25ns}));
  const Nic nic = cluster.nodes.at(1).nics.at(1);
  EXPECT_EQ(nic.gpu, 3);
  EXPECT_EQ(cluster.name(cluster.cables[nic.cable].b), "switch7");
}

TEST(ImportSimai, TheNs3DialectHasSwitchesAnywhere) {
  const auto result =
      imported("3 1 2\n0\n0 1 100Gbps 1us 0\n0 2 100Gbps 1us 0.01\nFirst line: counts");
  EXPECT_EQ(result.format, "ns3");
  EXPECT_EQ(cables_between(result.cluster, "gpu1", "switch0"), 1);
  EXPECT_EQ(result.cluster.cables.back().spec.loss, 0.01);
  ASSERT_EQ(result.wiring.left_out.size(), 1);
}

TEST(ImportAstra, TheFilesNvlinkWinsOverTheMachines) {
  const auto result = imported(
      "{topology: [Switch, Switch], npus_count: [4, 2], bandwidth: [9, 1], latency: [1, 1]}",
      "gb200-nvl72");
  EXPECT_EQ(survey(result.cluster).nvlink_domains, 2);
}

TEST(ImportAstra, WiresEachDimensionInGibibytes) {
  const std::string network =
      "topology: [FullyConnected, Ring, Switch]\nnpus_count: [4, 3, 2]\n"
      "bandwidth: [200, 0.5, 50]\nlatency: [936.25, 1, 2]";
  const auto result = imported(network);
  const auto cables = (6 * 6) + (8 * 3) + (12 * 2);
  EXPECT_EQ(result.cluster.cables.size(), cables);
  EXPECT_THAT(result.yaml,
              HasSubstr(R"(["gpu[4-7]", "gpu[4-7]"], bandwidth: 200 GiB/s, latency: 936.25 ns)"));
  EXPECT_EQ(cables_between(result.cluster, "gpu1", "gpu9"), 1);
  EXPECT_EQ(cables_between(result.cluster, "gpu13", "switch1"), 1);

  const auto hosts = imported(network, "{gpu: h100, gpus: 4}").cluster;
  EXPECT_EQ(hosts.cables.size(), cables);
  EXPECT_EQ(hosts.cables[0].medium, Medium::nvlink);
  EXPECT_EQ(hosts.cables[0].spec.bandwidth, 200_GiB / 1s);
  EXPECT_EQ(hosts.nodes.at(5).nics.size(), 4);
}

TEST(Import, RefusesWithThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"cluster: {nodes: 2}", "no topology file"},
      {small_fabric + R"([1] "S-2"[9])", "f:19:1: error: port 1 of 'H-11' has two different"},
      {small_fabric + R"([2] "S-)", "f:19:1: error: this port's line is incomplete"},
      {"SwitchName=a Switches=b\nSwitchName=b Switches=a", "form a loop"},
      {"SwitchName=a Switches=b", "no switch is called 'b'"},
      {"SwitchName=a Node=n1", "did you mean 'Nodes'"},
      {"SwitchName=a Nodes=n[0-99999999999]", "--max-gpus"},
      {"3 1 2\n2\n0 2 100Gbps 1us 0", "1 of its 2 links"},
      {"3 1 2\n2\n0 3 100Gbps 1us 0", "f:3:1"},
      {"99999999999 1 2", "--max-gpus"},
      {"{topology: FullyConnected, npus_count: 1e6, bandwidth: 1, latency: 1}", "--max-links"},
      {"{topology: [Ring, Ring], npus_count: 4, bandwidth: 1, latency: 1}", "each dimension"}};
  for (const auto& one : cases) {
    EXPECT_THAT(complaint_of([&] { imported(one.first); }), HasSubstr(one.second));
  }
}

TEST(Import, RangesExpandToTheNamesThatMadeThem) {
  const std::vector<std::string> names{"n8", "n9", "n10",   "n011",  "n012",
                                       "n7", "a",  "r1x2b", "r1x3b", "r2x3b"};
  const auto ranges = as_ranges(names);
  EXPECT_THAT(ranges, Contains("n[8-10,011-012,7]"));
  EXPECT_EQ(expand_names(field_of(fmt::format("'{}'", fmt::join(ranges, ","))), 99), names);
  EXPECT_THAT(imported("SwitchName=n Nodes=7,a/b,a+b,N").wiring.hosts,
              ElementsAre("n7", "N", "a_b", "a_b_v2"));
}

Cluster four_hosts(const std::string& links) {
  ParseContext context;
  return read_cluster(
      document_of(
          "cluster: {node: {gpu: h100, gpus: 2}, hosts: 'n[0-3]', switches: 'l[0-1]', links: [" +
          links + "]}"),
      context);
}

std::string nics_on(const std::string& nics, const std::string& leaf) {
  return fmt::format("{{between: ['{}', '{}'], bandwidth: 1 GB/s}},", nics, leaf);
}

TEST(ExplicitHosts, SwappedAndMissingNicsAreIrregular) {
  const auto swapped = find_irregularities(
      four_hosts(nics_on("n[0-2].nic0,n3.nic1", "l0") + nics_on("n[0-2].nic1,n3.nic0", "l1")));
  ASSERT_EQ(swapped.size(), 1);
  EXPECT_EQ(swapped[0].parts.at(0).name, "n3.nic0 on l1");
  const auto missing =
      find_irregularities(four_hosts(nics_on("n[0-3].nic0", "l0") + nics_on("n[1-3].nic1", "l1")));
  ASSERT_EQ(missing.size(), 1);
  EXPECT_EQ(missing[0].kind, Irregularity::Kind::few_nics);
  EXPECT_EQ(missing[0].parts.at(0).name, "n0");
}

TEST(ExplicitHosts, RefuseNicsThatCannotBe) {
  const auto complaint = [](const std::string& nics, const std::string& leaf) {
    return complaint_of([&] { four_hosts(nics_on(nics, leaf)); });
  };
  EXPECT_THAT(complaint("n[0-3].nic1", "l0"), HasSubstr("n0.nic0 has none"));
  EXPECT_THAT(complaint("n[0-3].nic0", "l[0-1]"), HasSubstr("two cables"));
  EXPECT_THAT(complaint("n[0-4].nic0", "l0"), HasSubstr("'n4.nic0' is no host's NIC"));
  EXPECT_THAT(complaint("n0.nic0", "n1.gpu0"), HasSubstr("plugs into one of 'switches'"));
}

}  // namespace
}  // namespace collsim
