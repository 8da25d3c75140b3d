#include <nlohmann/json.hpp>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

nlohmann::json json_from(const ProgramOutcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

// A ring on 8 ranks takes 14 steps of 125 MB at 50 GB/s.
TEST(RunCommand, GivesTheRingsTimeAsJson) {
  auto result = json_from(call_on("run", ring_of_1_gb, {"--json", "--threads=2", "--exact"}));
  EXPECT_DOUBLE_EQ(result["time_s"], 0.035);
  EXPECT_DOUBLE_EQ(result["algbw_bytes_per_s"], 1e9 / 0.035);
  EXPECT_DOUBLE_EQ(result["busbw_bytes_per_s"], 50e9);
  EXPECT_EQ(result["messages"], 8 * 14);
  EXPECT_EQ(result["ranks"], 8);
  EXPECT_EQ(result["finish_s"].size(), 8);
  EXPECT_EQ(result["algorithm"], "ring");
  EXPECT_EQ(result["library"], "ideal");
  EXPECT_EQ(result["check"]["status"], "pass");
}

TEST(RunCommand, KeepsWarningsOutOfTheJson) {
  const auto outcome =
      call_on("run", ring_of_1_gb,
              {"--set", "collective.size=1001", "--json", "--set", "trials=3", "--check", "off"});
  auto result = json_from(outcome);
  EXPECT_EQ(result["size_bytes"], 1000);
  EXPECT_EQ(result["trials"]["count"], 3);
  EXPECT_EQ(result["check"]["status"], "off");
  EXPECT_THAT(outcome.err, HasSubstr("--set collective.size=1001: warning:"));
}

TEST(RunCommand, Shows64BitResultsExactly) {
  const auto yaml = eight_gpus +
                    "collective: {op: reduce, ranks: [5, 2], root: 1, dtype: uint64,"
                    " data: [[18446744073709551613], [2]]}";
  auto result = json_from(call_on("run", yaml, {"--show-data", "--json", "--backend", "cpu"}));
  EXPECT_EQ(result["outputs"].dump(), "[[],[18446744073709551615]]");
}

// 1 GB takes 20 ms, from when the late rank joins.
TEST(RunCommand, WritesTimingsByTheGpusNumber) {
  const ScratchFolder folder;
  const auto yaml = eight_gpus +
                    "collective: {op: broadcast, algorithm: naive, size: 1 GB, ranks: [5, 2]}\n"
                    "faults: [{rank: 2, delay: 10 ms}]";
  EXPECT_EQ(call_on("run", yaml, {"--timings", folder.path("t.csv")}).status, 0);
  EXPECT_EQ(folder.read("t.csv"), "iteration,rank,start_s,end_s\n0,5,0,0.03\n0,2,0.01,0.03\n");
}

TEST(RunCommand, ExitsWith1WhenARankIsCutOff) {
  const auto outcome = call_on("run", ring_of_1_gb + "faults: [{link: [g6, leaf], down: true}]");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("g6"));
}

// A SuperPOD of four units has 32 leaves and 16 spines (NVIDIA's reference architecture).
TEST(TopologyCommand, CountsASuperPod) {
  auto result = json_from(call_program(
      {"topology", "configs/examples/superpod.yaml", "--set", "cluster.nodes=128", "--json"}));
  EXPECT_EQ(result["gpus"], 1024);
  EXPECT_EQ(result["switches"], 48);
  EXPECT_EQ(result["links"], 3 * 1024);  // NVLink, to the leaves, and to the spines
  EXPECT_EQ(result["bill"]["leaf_switches"], 32);
  EXPECT_EQ(result["bill"]["spine_switches"], 16);
  EXPECT_EQ(result["bill"]["core_switches"], 0);
}

TEST(TopologyCommand, IgnoresTheWorkloadAndDraws) {
  const ScratchFolder folder;
  const auto outcome =
      call_on("topology", eight_gpus + "collective: 3", {"--dot", folder.path("c.dot")});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("8 GPUs"), HasSubstr("8 gpu to leaf, 50 GB/s")));
  EXPECT_THAT(folder.read("c.dot"), HasSubstr("g7"));
}

TEST(Program, NeverWritesOverAnIncludedFile) {
  const ScratchFolder folder;
  const auto pod = folder.write("pod.yaml", eight_gpus);
  EXPECT_EQ(
      call_program({"topology", folder.write("s.yaml", "cluster: pod.yaml"), "--dot", pod}).status,
      2);
  EXPECT_EQ(folder.read("pod.yaml"), eight_gpus);
}

TEST(Program, FailsWhenStandardOutputDoes) {
  std::ostream closed{nullptr};
  std::ostringstream err;
  EXPECT_EQ(run_program({"--version"}, {&closed, &err}), 1);
  EXPECT_THAT(err.str(), HasSubstr("standard output"));
}

TEST(Program, HelpsWithAnExampleOfEachCommand) {
  for (const std::string command : {"run", "bench", "calibrate", "diagnose", "sweep", "plan",
                                    "topology", "visualize", "import", "example"}) {
    const auto example = HasSubstr("  collsim " + command + " ");
    EXPECT_THAT(call_program({"--help"}).out, example);
    EXPECT_THAT(call_program({command, "--help"}).out, AllOf(example, HasSubstr("Options:")));
  }
  EXPECT_THAT(call_program({"--version"}).out, testing::MatchesRegex("collsim [0-9.]+\n"));
}

TEST(Examples, AllRunWithoutAWarning) {
  int examples = 0;
  for (const auto& file : std::filesystem::directory_iterator{"configs/examples"}) {
    if (file.path().extension() != ".yaml") continue;
    SCOPED_TRACE(file.path());
    const auto outcome = call_program({"run", file.path(), "--json"});
    auto result = json_from(outcome);
    EXPECT_EQ(outcome.err, "");
    EXPECT_GT(result["time_s"], 0);
    if (result.contains("fleet")) continue;
    EXPECT_EQ(result["check"]["status"], result.contains("flows") ? "off" : "pass");
    ++examples;
  }
  EXPECT_GT(examples, 0);
}

}  // namespace

}  // namespace collsim
