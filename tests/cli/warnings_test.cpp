#include <fmt/format.h>

#include "tests/cli/sweep_support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string fat_tree_of(int nodes, const std::string& more) {
  return fmt::format(
      "cluster: {{nodes: {}, network: {{type: fat_tree, bandwidth: 50 GB/s, switch_ports: 4, "
      "{}}}}}\n"
      "collective: {{op: all_reduce, algorithm: ring, size: 1 MB}}\n",
      nodes, more);
}

// Switches of four ports join 4 nodes in one tier, 8 in two and 16 in three.
TEST(Warnings, NameUplinksThatTheFabricLacks) {
  for (const auto& [tier, most_without] : {std::pair{"leaf", 4}, {"spine", 8}, {"core", 16}}) {
    const auto more = fmt::format("uplinks: {{{}: {{latency: 1 us}}}}", tier);
    EXPECT_THAT(call_on("run", fat_tree_of(most_without, more)).err,
                HasSubstr(fmt::format("warning: '{}' has no effect", tier)));
    EXPECT_EQ(call_on("run", fat_tree_of(most_without + 1, more)).err, "");
  }
}

TEST(Warnings, NameOtherKeysWithoutEffect) {
  for (const auto* change : {"collective.root=1", "cluster.node.nvlink.bandwidth=1 GB/s"})
    EXPECT_THAT(call_on("run", swept_ring, {"--set", change}).err, HasSubstr("has no effect"));
}

TEST(Warnings, SayWhenARealJobWouldAbort) {
  const auto with_fault = [](const std::string& fault) {
    return call_on("run", swept_ring + "faults: [" + fault + "]\n").err;
  };
  EXPECT_EQ(with_fault("{nic: node1.nic0, down: true, duration: 20 s}"), "");
  EXPECT_THAT(with_fault("{nic: node1.nic0, down: true, duration: 2 h}"),
              HasSubstr("NCCL_IB_TIMEOUT"));
  EXPECT_EQ(with_fault("{rank: 1, delay: 9 min}"), "");
  EXPECT_THAT(with_fault("{rank: 1, delay: 11 min}"), HasSubstr("watchdog"));
}

// At 400 Gb/s the tuner turns to nvls_tree early, and the faster network takes longer.
TEST(Warnings, NameTheSettingWhereTheTunerChoosesPoorly) {
  const std::string scenario =
      "cluster: {nodes: 16, node: dgx-h100, network: {type: rail_optimized, bandwidth: 400 Gb/s}}\n"
      "library: nccl\ncollective: {op: all_reduce, size: 16 MiB}\n";
  const auto tuned = call_on("run", scenario, {"--json"});
  EXPECT_THAT(tuned.err, HasSubstr("NCCL_ALGO=tree NCCL_PROTO=ll128"));
  const auto advised =
      call_on("run", scenario,
              {"--json", "--set", "library={name: nccl, algorithm: tree, protocol: ll128}"});
  EXPECT_EQ(advised.err, "");
  EXPECT_GT(nlohmann::json::parse(tuned.out)["time_s"].get<double>(),
            1.25 * nlohmann::json::parse(advised.out)["time_s"].get<double>());
  EXPECT_EQ(call_on("run", scenario, {"--set", "collective.size=2 GiB"}).err, "");
}

TEST(Warnings, NameAVersionOfNcclThatIsNotModelled) {
  const auto under = [](const std::string& version) {
    return call_on("run", fmt::format("cluster: {{nodes: 1, node: dgx-h100}}\n"
                                      "library: {{name: nccl, version: '{}'}}\n"
                                      "collective: {{op: all_reduce, size: 1 MiB}}\n",
                                      version))
        .err;
  };
  EXPECT_EQ(under("2.32.6"), "");
  EXPECT_THAT(under("2.33"), HasSubstr("so 2.32 stands for it"));
}

TEST(Warnings, ReachASweepsPoints) {
  const auto outcome =
      call_on("sweep",
              swept_ring + "faults: [{rank: 1, delay: 1 s}]\nsweep: {faults.0.delay: [1 s, 1 h]}\n",
              {"--json"});
  EXPECT_THAT(outcome.err, HasSubstr("1 point had warnings"));
  EXPECT_TRUE(column_of(outcome, "/warnings")[0].is_null());
  EXPECT_THAT(column_of(outcome, "/warnings")[1].get<std::string>(), HasSubstr("watchdog"));
}

TEST(Terminal, GetsNoEscapeFromAName) {
  const auto outcome = call_on(
      "run", eight_gpus + R"(jobs: [{name: "a\e[2J\u009Bb", gpus: 2, steps: [{compute: 1 ms}]},
                                    {gpus: 2, steps: [{compute: 1 ms}]}])");
  EXPECT_THAT(outcome.out, HasSubstr(R"(a\u001b[2J\u009bb)"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("\x1b")));
}

TEST(Limits, RefuseEndlessWorkAtOnce) {
  const auto steps = call_on(
      "run", eight_gpus + "steps: [{compute: 1 us, repeat: 100000}]\niterations: 1000000\n");
  EXPECT_EQ(steps.status, 2);
  EXPECT_THAT(steps.err, HasSubstr("800000000000 operations"));  // on eight ranks
  const auto pauses = call_on("run", eight_gpus + R"(steps: [{compute: 1 h}]
faults: [{rank: 0, pause: {distribution: uniform, max: 1 us}, every: 2 us}])");
  EXPECT_EQ(pauses.status, 2);
  EXPECT_THAT(pauses.err, HasSubstr("1800000000 pauses"));
}

}  // namespace
}  // namespace collsim
