#include <nlohmann/json.hpp>
#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

const std::string one_slurm_switch = "SwitchName=leaf Nodes=node[0-3]\n";

TEST(ImportCommand, WritesAMegatronJobThatCalibrates) {
  const ScratchFolder folder;
  const std::string job = folder.path("job.yaml");
  const auto outcome = call_program({"import", "tests/fuzz/inputs/megatron/train.log", "--node",
                                     "dgx-a100", "-o", job, "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto json = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(json["gpus"], 8);
  EXPECT_EQ(json["training"]["parallelism"]["tensor"], 2);
  EXPECT_EQ(json["measured_step_s"], 0.101);
  EXPECT_EQ(call_program({"calibrate", job, "--step-time", "0.101 s"}).status, 0);
}

TEST(ImportCommand, WritesAClusterThatRunsLikeItsGeneratedTwin) {
  const ScratchFolder folder;
  const auto outcome = call_program({"import", folder.write("topology.conf", one_slurm_switch),
                                     "--node", "{gpu: h100, gpus: 8, nics: 4}", "--bandwidth",
                                     "200 Gb/s", "--latency", "1us", "-o", folder.path("c.yaml")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("32 h100 GPUs in 4 nodes"));
  const auto time_on = [](const std::string& cluster) {
    const auto run = call_on("run",
                             "cluster: " + cluster +
                                 "\nlibrary: nccl\ncollective: {op: all_reduce, size: 8 MiB}\n"
                                 "faults: [{nic: node1.nic2, bandwidth: 50%}]",
                             {"--json", "--check", "off"});
    EXPECT_EQ(run.status, 0) << run.err;
    const auto at = run.out.find("\"time_s\"");
    return run.out.substr(at, run.out.find(',', at) - at);
  };
  EXPECT_EQ(time_on(folder.path("c.yaml")),
            time_on("{nodes: 4, node: {gpu: h100, gpus: 8, nics: 4}, network: {type: "
                    "single_switch, bandwidth: 200 Gb/s, latency: 1 us}}"));
}

TEST(ImportCommand, KeepsStandardOutputForTheCluster) {
  const auto outcome = call_on("import", one_slurm_switch);
  EXPECT_THAT(outcome.err, HasSubstr("400 Gb/s for each cable (--bandwidth)"));
  EXPECT_THAT(call_on("topology", outcome.out).out, HasSubstr("4 gpu to leaf, 50 GB/s"));
}

TEST(ImportCommand, NeverWritesOverItsInput) {
  const ScratchFolder folder;
  const auto file = folder.write("topology.conf", one_slurm_switch);
  EXPECT_EQ(call_program({"import", file, "-o", file}).status, 2);
  EXPECT_EQ(folder.read("topology.conf"), one_slurm_switch);
}

nlohmann::json imported_json(const std::string& text) {
  const auto outcome = call_on("import", text, {"--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

TEST(ImportCommand, ReadsIbnetdiscoversListOfPorts) {
  const auto found = imported_json(
      "CA  1 1 0x10 4x HDR - SW 9 1 0x99 ( 'a HCA-1' - 'leaf' )\n"
      "SW  9 1 0x99 4x HDR - CA 1 1 0x10 ( 'leaf' - 'a HCA-1' )\n"
      "SW  9 2 0x99 4x HDR - CA 2 1 0x11 ( 'leaf' - 'b HCA-1' )\n"
      "SW  9 3 0x99 4x SDR                'leaf'\n");
  EXPECT_EQ(found["found"]["links"], 2);
  EXPECT_EQ(found["nodes"], 2);
  EXPECT_THAT(found["cluster"].get<std::string>(), HasSubstr("200 Gb/s"));
}

const std::string four_links_to_one_switch =
    "\n4\n0 4 1Gbps 1us 0\n1 4 1Gbps 1us 0\n2 4 1Gbps 1us 0\n3 4 1Gbps 1us 0\n";

TEST(ImportCommand, ReadsAHeaderOfSevenNumbers) {
  const auto found = imported_json("5 1 4 1 0 1 1" + four_links_to_one_switch);
  EXPECT_EQ(found["format"], "ns3");
  EXPECT_EQ(found["gpus"], 4);
}

TEST(ImportCommand, InventsNoNvlink) {
  const auto cluster = imported_json("5 2 0 1 4 H100" + four_links_to_one_switch)["cluster"];
  const auto parts = nlohmann::json::parse(call_on("topology", cluster, {"--json"}).out);
  EXPECT_EQ(parts["gpus"], 4);
  EXPECT_EQ(parts["cables"].size(), 1) << "of one kind";
}

TEST(ImportCommand, ReadsSlurmsOtherForms) {
  const auto tree = imported_json(R"(---
- topology: racks
  block: {blocks: [{block: b, nodes: "n[1-9]"}]}
- topology: wires
  cluster_default: true
  tree:
    switches:
      - {switch: top, children: "s[1-2]"}
      - {switch: s1, nodes: "n[1-2]"}
      - {switch: s2, nodes: n3}
)");
  EXPECT_EQ(tree["nodes"], 3);
  EXPECT_EQ(tree["found"]["switches"], 3);
  EXPECT_EQ(imported_json(
                "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\n"
                "AggregatedBlock=a,b BlockIndex=2 Nodes=n[1-4] BlockSize=4\n")["found"]["blocks"],
            2);
}

}  // namespace
}  // namespace collsim
