#include <fmt/format.h>

#include <random>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// g0 to g3 are under leaf0, and g4 to g7 under leaf1. All links have 1 GB/s.
const std::string two_leaves = R"(cluster:
  gpus: ["g[0-7]"]
  switches: [leaf0, leaf1]
  lossless: {buffer: 10 MB}
  links:
    - {between: ["g[0-3]", leaf0], bandwidth: 1 GB/s}
    - {between: ["g[4-7]", leaf1], bandwidth: 1 GB/s}
    - {between: [leaf0, leaf1], bandwidth: 1 GB/s}
)";

const std::string slow_receiver =
    two_leaves + R"(flows: [{from: 0, to: 4, size: 1 GB}, {from: 1, to: 5, size: 100 MB}]
faults: [{link: [g5, leaf1], bandwidth: 10%}]
)";

TEST(Lossless, AFullPortIsSharedByInput) {
  const auto finish = json_of("run", two_leaves + R"(flows:
  - {from: 5, to: 4, size: 1 GB}
  - {from: 0, to: 4, size: 1 GB}
  - {from: 1, to: 4, size: 1 GB}
  - {from: 2, to: 4, size: 1 GB})")["finish_s"];
  EXPECT_NEAR(finish[0], 2, 1e-6);
  EXPECT_NEAR(finish[3], 4, 1e-6);
}

TEST(Lossless, APausedLinkSlowsAllItsFlowsAlike) {
  const ScratchFolder folder;
  const auto result =
      json_of("run", slow_receiver, {"--explain", "--links", folder.path("links.csv")});
  EXPECT_NEAR(result["finish_s"][0], 1 + 0.9, 1e-6);
  EXPECT_EQ(result["pauses"][0]["link"], json({"leaf1", "g5"}));
  EXPECT_EQ(result["pauses"][0]["victims"], json({"g0"}));
  EXPECT_EQ(result["blame"].size(), 1);
  EXPECT_THAT(folder.read("links.csv"), testing::ContainsRegex("\nleaf0,leaf1,[^\n]*,1\n"));
}

TEST(Lossless, AWindowBelowTheThresholdPausesNothing) {
  const auto result = json_of("run", slow_receiver, {"--set", "cluster.lossless.window=1 MB"});
  EXPECT_NEAR(result["finish_s"][0], 1.1, 1e-6);
  EXPECT_EQ(result["pauses"], json::array());
}

TEST(Lossless, ASmallMessageWaitsOnlyForAQueueThatStands) {
  const std::string flows =
      two_leaves +
      "flows:\n  - {from: 1, to: 0, size: 1000, start: 1 s}\n  - {from: 2, to: 0, size: 9 GB}\n";
  EXPECT_NEAR(json_of("run", flows)["finish_s"][0], 1 + 2e-6, 1e-9);
  // Two of the port's three inputs each queue an eleventh of the buffer.
  EXPECT_NEAR(json_of("run", flows + "  - {from: 3, to: 0, size: 9 GB}")["finish_s"][0],
              1 + 2e-2 / 11 + 1e-6, 1e-9);
}

TEST(Lossless, AnIncastIsBlamedOnItsReceiversPort) {
  const auto result = json_of("run", two_leaves + R"(flows:
  - {from: 0, to: 4, size: 4 GB}
  - {from: 1, to: 5, size: 1 GB}
  - {from: 6, to: 5, size: 1 GB}
  - {from: 7, to: 5, size: 1 GB})",
                              {"--explain"});
  EXPECT_EQ(result["blame"][0]["cause"], "back_pressure");
  EXPECT_EQ(result["blame"][0]["link"], json({"leaf1", "g5"}));
}

TEST(Lossless, BothModelsLetAStalledNicSlowItsNeighbours) {
  const auto slowdown = [](const std::string& fidelity, const std::string& lossless) {
    const auto job =
        json_from(call_program({"run", "configs/examples/stalled-nic.yaml", "--json", "--fidelity",
                                fidelity, "--set", "cluster.lossless=" + lossless}))["jobs"][0];
    return job["time_s"].get<double>() / job["alone_s"].get<double>();
  };
  EXPECT_NEAR(slowdown("messages", "false"), 1, 1e-3);
  EXPECT_GT(slowdown("messages", "{buffer: 16 MiB}"), 2);
  EXPECT_NEAR(slowdown("calls", "{buffer: 16 MiB}"), slowdown("messages", "{buffer: 16 MiB}"),
              0.02);
}

TEST(Lossless, NoLinkIsOverfilledAndEveryFlowEnds) {
  std::mt19937 draws{28};
  for (int round = 0; round < 40; ++round) {
    std::string flows = two_leaves + "flows:\n";
    for (int flow = 0; flow < 12; ++flow) {
      const auto from = draws() % 8;
      flows += fmt::format("  - {{from: {}, to: {}, size: {}, start: {} us}}\n", from,
                           (from + 1 + draws() % 7) % 8, 1000 << draws() % 16, draws() % 1000);
    }
    EXPECT_LE(json_of("run", flows)["busiest_link"]["utilization"], 1 + 1e-9) << flows;
  }
}

TEST(Lossless, SaysWherePausesFormACycle) {
  std::string links;
  std::string flows;
  for (int at = 0; at < 7; ++at) {
    links += fmt::format(
        "{{between: [g{0}, s{0}], bandwidth: 1 GB/s}}, {{between: [s{0}, s{1}], bandwidth: 1 "
        "GB/s}}, ",
        at, (at + 1) % 7);
    flows += fmt::format("{{from: {}, to: {}, size: 1 GB}}, ", at, (at + 3) % 7);
  }
  const auto outcome =
      call_on("run", fmt::format("cluster: {{gpus: 'g[0-6]', switches: 's[0-6]', lossless: "
                                 "{{buffer: 4 MiB}}, links: [{}]}}\nflows: [{}]",
                                 links, flows));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("form a cycle"));
}

TEST(Loss, StopsAConnectionForEachPacketLost) {
  const auto time = [](const std::string& fault, const std::string& recovery) {
    return json_of("run",
                   two_leaves +
                       "flows: [{from: 0, to: 1, size: 4096 MB}]\nfaults: [{link: [g0, leaf0], " +
                       fault + "}]",
                   {"--set", "cluster.loss_recovery=" + recovery})["time_s"]
        .get<double>();
  };
  // A million packets, of which a thousand are lost.
  EXPECT_NEAR(time("loss: 0.1%", "go_back_n"), 4.096 + 0.350, 1e-6);
  EXPECT_NEAR(time("loss: 0.1%", "selective"), 4.096 + 0.013, 1e-6);
  EXPECT_NEAR(time("bit_error_rate: 3.0518e-8", "go_back_n"), 4.096 + 0.350, 1e-3);
}

TEST(Spraying, WaitsForTheSlowestSpine) {
  const std::string scenario = R"(cluster:
  gpus: [a, b]
  switches: [leaf0, leaf1, "spine[0-1]"]
  links:
    - {between: [a, leaf0], bandwidth: 1 GB/s}
    - {between: [b, leaf1], bandwidth: 1 GB/s}
    - {between: ["spine[0-1]", "leaf[0-1]"], bandwidth: 1 GB/s}
flows: [{from: a, to: b, size: 1 GB}]
faults: [{link: [spine0, leaf1], bandwidth: 10%}])";
  EXPECT_NEAR(json_of("run", scenario, {"--set", "cluster.routing=spray"})["time_s"], 5, 1e-6);
  EXPECT_NEAR(json_of("run", scenario, {"--set", "cluster.routing=adaptive"})["time_s"], 1, 1e-6);
}

TEST(Lossless, ARootSendsAtItsFullRate) {
  const auto result = json_of(
      "run",
      R"(cluster: {nodes: 6, lossless: {buffer: 32 MB}, network: {type: leaf_spine, nodes_per_leaf: 3, bandwidth: 1 GB/s}}
collective: {op: all_to_all, size: 1.2 GB, algorithm: naive})");
  // No link carries more than five blocks.
  for (const auto& root : result["pauses"]) EXPECT_LE(root["time_s"], 1.001);
  EXPECT_FALSE(result["pauses"].empty());
}

TEST(Lossless, AReducingSwitchsPortIsSharedAlikeInBothModels) {
  const auto time = [](const std::string& fidelity) -> double {
    return json_of(
        "run",
        R"(cluster: {nodes: 8, node: {gpu: h100}, lossless: {buffer: 32 MiB}, network: {type: single_switch, sharp: true, bandwidth: 400 Gb/s}}
collective: {op: all_reduce, size: 256 MiB}
faults: [{traffic: {from: 1, to: 0}}])",
        {"--fidelity", fidelity})["time_s"];
  };
  EXPECT_NEAR(time("calls") / time("messages"), 1, 0.2);
}

}  // namespace
}  // namespace collsim
