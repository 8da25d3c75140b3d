#include <fmt/format.h>

#include <random>

#include "tests/cli/sweep_support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(RangeSearch, GivesTheWinnerAndTheRunnerUpOfTheWholeGrid) {
  std::mt19937 lot{25};
  const auto one_of = [&](const std::vector<std::string>& all) { return all[lot() % all.size()]; };
  int with_a_winner = 0;
  for (int round = 0; round < 12; ++round) {
    const std::string study = fmt::format(
        R"(cluster: {{nodes: 1, node: {{gpu: h100, gpus: 2}}, network: {{type: single_switch, bandwidth: {} Gb/s}}}}
training: {{model: {{layers: 4, hidden: 2048, heads: 8, vocabulary: 256}}, sequence_length: 2048, global_batch: {}, {}}}
plan: {{minimize: {}, tokens: 1B, finish_within: {} s}}
)",
        one_of({"10", "50", "400"}), one_of({"24", "28", "60"}),
        one_of({"parallelism: {pipeline: 2}", "parallelism: {pipeline: auto}", "sharding: zero1"}),
        one_of({"cost", "run_cost", "time", "power"}), one_of({"600", "1200", "2500"}));
    const auto planned = [&](const std::string& step) {
      return nlohmann::json::parse(
          call_on("plan",
                  fmt::format("{}sweep: {{cluster.nodes: {{from: 1, to: 15{}}}}}", study, step),
                  {"--json"})
              .out);
    };
    const auto whole = planned(", step: 1");
    const auto searched = planned("");
    EXPECT_EQ(searched["best"].is_null(), whole["best"].is_null()) << study;
    if (whole["best"].is_null()) continue;
    ++with_a_winner;
    EXPECT_EQ(searched["best"]["set"], whole["best"]["set"]) << study;
    EXPECT_EQ(searched["lead"], whole["lead"]) << study;
  }
  EXPECT_GE(with_a_winner, 6);
}

const std::string two_fabrics = R"(cluster:
  nodes: 2
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s}
  routing: adaptive
training: {model: {preset: llama3-8b, layers: 2}, framework: megatron, sequence_length: 4096, global_batch: 16, sharding: zero1, parallelism: {tensor: 2}}
sweep: {cluster.network.bandwidth: [200 Gb/s, 400 Gb/s]}
)";

TEST(Lead, IsSureWhereTheErrorIsCommonAndUnsureAtALimit) {
  const auto loose = json_of("plan", two_fabrics + "plan: {minimize: cost, time_below: 1 h}");
  EXPECT_EQ(loose["lead"]["confidence"], 1);
  // Half of the draws make the cheaper one miss a limit that it just meets, and some of those
  // leave the faster one within it.
  const auto tight =
      json_of("plan", fmt::format("{}plan: {{minimize: cost, time_below: {} s}}", two_fabrics,
                                  loose["best"]["time_s"].get<double>() * 1.0001));
  EXPECT_EQ(tight["best"]["set"], loose["best"]["set"]);
  EXPECT_THAT(tight["lead"]["confidence"].get<double>(), AllOf(testing::Gt(0.45), testing::Lt(1)));
}

TEST(Lead, AtABreakEvenPriceTheTwoCostTheSame) {
  const std::string study = two_fabrics + "plan: {minimize: run_cost, tokens: 1T}";
  const auto lead = json_of("plan", study)["lead"];
  ASSERT_FALSE(lead["break_even"].empty());
  for (const auto& change : lead["break_even"]) {
    const auto price = fmt::format("{}.cost={}", change["price"].get<std::string>(),
                                   change["to_usd"].get<double>());
    EXPECT_NEAR(json_of("plan", study, {"--set", price})["lead"]["ahead"].get<double>(), 0, 1e-9)
        << price;
  }
}

std::string headline_of(const std::string& sweep) {
  return call_on("sweep", swept_ring + "sweep: " + sweep).out;
}

// The ring takes 35 ms at 50 GB/s, and half that at 100.
TEST(Headline, NamesAChoiceAndNeverASize) {
  EXPECT_THAT(headline_of("{cluster.network.bandwidth: [50 GB/s, 100 GB/s]}"),
              AllOf(HasSubstr("bandwidth = 100 GB/s: it is the fastest"), HasSubstr("50.0%")));
  EXPECT_THAT(headline_of("{collective.size: [1 GB, 2 GB]}"),
              AllOf(HasSubstr("The results run from 35 ms"), Not(HasSubstr("Choose"))));
}

TEST(Headline, GivesATieToTheCheaper) {
  EXPECT_THAT(headline_of("{cluster.network.sharp: [true, false]}"),
              HasSubstr("Choose sharp = false"));
  EXPECT_THAT(
      headline_of(
          "{cluster.network.jitter: [5 ms], cluster.network.bandwidth: [50.1 GB/s, 50 GB/s]}"),
      HasSubstr("Choose bandwidth = 50 GB/s"));
}

TEST(Chart, HasAPanelForEachCaseAndRefusesWhatItCannotDraw) {
  const ScratchFolder folder;
  const auto chart = [&](const std::string& name, std::vector<std::string> flags) {
    flags.insert(flags.end(), {"--chart", folder.path(name)});
    return call_on("sweep",
                   swept_ring +
                       "sweep: {cluster.nodes: [4, 8], collective.size: [1 GB, 2 GB], "
                       "collective.algorithm: [ring, naive]}",
                   flags);
  };
  EXPECT_EQ(chart("a.svg", {"--x", "nodes", "--y", "busbw_bytes_per_s"}).status, 0);
  EXPECT_THAT(folder.read("a.svg"),
              AllOf(HasSubstr(">size = 1 GB<"), HasSubstr(">size = 2 GB<"), HasSubstr("GB/s<"),
                    HasSubstr("choose algorithm = ring in 4")));
  EXPECT_THAT(chart("a.png", {}).err, HasSubstr("must end in .svg"));
  EXPECT_THAT(chart("b.svg", {"--x", "node"}).err, HasSubstr("is not swept"));
}

TEST(NetworkModels, GiveThePortsAndThePrices) {
  const auto topology = [](const std::string& keys) {
    return call_on("topology", "cluster: {nodes: 100, network: {type: leaf_spine, " + keys + "}}",
                   {"--json"});
  };
  const auto switches = [&](const std::string& keys) {
    const auto bill = nlohmann::json::parse(topology(keys).out)["bill"];
    return *std::ranges::find(bill["parts"], "switch",
                              [](const auto& line) { return line["part"]; });
  };
  // 100 NICs of 400 Gb/s fill four leaves of 64 ports, or one switch whose ports are split.
  EXPECT_EQ(switches("switch: quantum-2, nic: connectx-7")["count"], 4 + 2);
  EXPECT_EQ(switches("switch: spectrum-4, nic: connectx-7")["count"], 1);
  EXPECT_LT(switches("bandwidth: 400 Gb/s, switch_ports: 64, transport: roce")["cost_usd"],
            switches("bandwidth: 400 Gb/s, switch_ports: 64")["cost_usd"]);
  EXPECT_THAT(topology("switch: spectrum-4, sharp: true").err, HasSubstr("cannot reduce"));
  EXPECT_THAT(topology("nic: thor-2, switch: quantum-2").err, HasSubstr("has no roce"));
  EXPECT_THAT(topology("nic: thor-2, bandwidth: 800 Gb/s").err, HasSubstr("at most"));
}

}  // namespace
}  // namespace collsim
