#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

const std::string one_slurm_switch = "SwitchName=leaf Nodes=node[0-3]\n";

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

}  // namespace
}  // namespace collsim
