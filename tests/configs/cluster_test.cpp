#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using namespace std::chrono_literals;

Cluster cluster_of(const std::string& yaml, const std::vector<std::string>& sets = {}) {
  ParseContext context;
  return read_cluster(document_of("cluster: " + yaml, sets), context);
}

TEST(ExplicitCluster, HasTiersByDistanceFromTheGpus) {
  const auto cluster = cluster_of(R"({
    gpus: "g[0-1]", switches: [c, {name: s, sharp: yes}, "l[0-1]"], routing: Adaptive,
    links: [{between: [c, s], bandwidth: 1 GB/s}, {between: ["l[0-1]", S], bandwidth: 1 GB/s},
            {between: ["g[0-1]", "l[0-1]"], bandwidth: 2 GB/s, latency: 1 us, jitter: 5 ns}]})");
  std::vector<Role> roles;
  roles.reserve(cluster.vertices.size());
  for (const auto& vertex : cluster.vertices) roles.push_back(vertex.role);
  using enum Role;
  EXPECT_THAT(roles, testing::ElementsAre(gpu, gpu, core, spine, leaf, leaf));
  EXPECT_TRUE(cluster.vertices[3].reduces);
  EXPECT_FALSE(cluster.vertices[2].reduces);
  EXPECT_EQ(cluster.routing, Routing::adaptive);
  EXPECT_EQ(cluster.cables.size(), 1 + 2 + 4);
  EXPECT_EQ(cluster.cables.back().spec, (LinkSpec{2_GBps, 1us, Distribution::exponential(5ns)}));
  EXPECT_NE(cluster.node(0).domain, cluster.node(1).domain);
}

TEST(ExplicitCluster, ARangeWithItselfIsAMesh) {
  const auto* mesh =
      R"({gpus: "g[0-3]", links: {between: ["g[0-3]", "g[0-3]"], bandwidth: 1 GB/s}})";
  EXPECT_EQ(cluster_of(mesh).cables.size(), 4 * 3 / 2);
}

TEST(Presets, NodesHaveTheirGpusAndNvlink) {
  const std::vector<std::tuple<std::string, VertexId, Bandwidth>> nodes{
      {"dgx-a100", 8, 300_GBps}, {"DGX_H100", 8, 450_GBps},    {"dgx-h200", 8, 450_GBps},
      {"dgx-b200", 8, 900_GBps}, {"gb200-nvl72", 4, 900_GBps}, {"MI300X", 8, 64_GBps}};
  for (const auto& [name, gpus, bandwidth] : nodes) {
    const auto cluster = cluster_of("{nodes: 1, node: " + name + "}");
    EXPECT_EQ(cluster.gpus(), gpus) << name;
    EXPECT_EQ(cluster.cables.front().spec.bandwidth, bandwidth) << name;
  }
}

TEST(Presets, EveryGpuModelLoads) {
  for (const auto& file : std::filesystem::directory_iterator{"configs/presets/gpus"}) {
    const std::string model = file.path().stem();
    EXPECT_EQ(cluster_of("{nodes: 1, node: {gpus: 4, gpu: " + model + "}}").gpu_model, model);
  }
}

TEST(Presets, GiveWayToOverrides) {
  const auto cluster =
      cluster_of("{nodes: 2, node: dgx-h100, network: {type: single_switch, bandwidth: 400 Gb/s}}",
                 {"cluster.node.gpus=4", "cluster.node.gpu=B200",
                  "cluster.node.nvlink.latency=3 us", "cluster.node.reduce_bandwidth=100 GB/s"});
  EXPECT_EQ(cluster.gpus(), 8);
  EXPECT_EQ(cluster.gpu_model, "b200");
  EXPECT_EQ(cluster.nodes[0].nics.size(), 4);
  EXPECT_EQ(cluster.cables.front().spec, (LinkSpec{900_GBps, 3us}));
  EXPECT_EQ(cluster.reduce_bandwidth, 100_GBps);
}

TEST(Presets, AnNvl72RackIsOneDomainUnlessToldOtherwise) {
  const std::string racks =
      "{nodes: 36, node: gb200-nvl72, network: {type: fat_tree, bandwidth: 400 Gb/s}}";
  const auto cluster = cluster_of(racks);
  EXPECT_EQ(cluster.nodes[17].domain, cluster.nodes[0].domain);
  EXPECT_NE(cluster.nodes[18].domain, cluster.nodes[0].domain);
  const auto halves = cluster_of(racks, {"cluster.nodes_per_nvlink_domain=9"});
  EXPECT_NE(halves.nodes[9].domain, halves.nodes[0].domain);
  EXPECT_EQ(cluster_of("{nodes: 2, node: gb200-nvl72}").gpus(), 8);
}

TEST(GeneratedCluster, TakesTheNetworksKeys) {
  const auto cluster = cluster_of(R"({nodes: 8, network: {
    type: Leaf-Spine, transport: RoCE, bandwidth: 50 GB/s, nodes_per_leaf: 4, sharp: true,
    oversubscription: "2:1", uplinks: {leaf: {latency: 2 us}}}})");
  const auto is_uplink = [](const Cable& cable) { return cable.spec.latency == 2us; };
  EXPECT_EQ(std::ranges::count_if(cluster.cables, is_uplink), 8 / 2);
  EXPECT_EQ(cluster.transport, Transport::roce);
  EXPECT_TRUE(cluster.vertices.back().reduces);
}

TEST(GeneratedCluster, WarnsOfSwitchKeysWhereThereIsNoSwitch) {
  ParseContext context;
  read_cluster(document_of("cluster: {nodes: 2, network: {type: torus, bandwidth: 1 GB/s, "
                           "sharp: true, switch_ports: 8}}"),
               context);
  EXPECT_EQ(context.warnings.size(), 2);
}

TEST(GeneratedCluster, WarnsOfAKeyThatItsTypeIgnores) {
  ParseContext context;
  read_cluster(
      document_of("cluster: {nodes: 2, network: {type: star, bandwidth: 1 GB/s, dimensions: [2]}}"),
      context);
  ASSERT_EQ(context.warnings.size(), 1);
  EXPECT_THAT(context.warnings[0].problem, testing::HasSubstr("dimensions"));
}

}  // namespace

}  // namespace collsim
