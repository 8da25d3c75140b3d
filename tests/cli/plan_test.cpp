#include "tests/cli/sweep_support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string round_prices = R"(gpu: {cost: 1000, power: 100 W}
node: {cost: 0, power: 0}
speed: 50 GB/s
nic: {cost: 100, power: 10 W}
switch_port: {cost: 0, power: 0}
optic: {cost: 0, power: 0}
switch: {cost: $1k, power: 1 kW}
cable: 10
)";

// Each of 8 GPUs has a cable, and a NIC of $50, $100 or $200, on one switch: $9,480, $9,880 and
// $10,680, for 1,840, 1,880 and 1,960 W. A ring takes 70, 35 and 17.5 ms; naive 8 times as long.
ProgramOutcome plan_ring(const std::string& plan, std::vector<std::string> flags = {"--json"}) {
  const ScratchFolder folder;
  folder.write("prices.yaml", round_prices);
  const auto file = folder.write("s.yaml", swept_ring + R"(prices: prices.yaml
sweep:
  collective.algorithm: [naive, ring]
  cluster.network.bandwidth: [25 GB/s, 50 GB/s, 100 GB/s]
plan: )" + plan);
  flags.insert(flags.begin(), {"plan", file});
  return call_program(flags);
}

nlohmann::json best_of(const ProgramOutcome& outcome) {
  return nlohmann::json::parse(outcome.out).at("best");
}

TEST(PlanCommand, FindsTheCheapestWithinTheLimits) {
  const auto outcome = plan_ring("{minimize: cost, p99_below: 35 ms, power_below: 1.9 kW}");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(best_of(outcome)["cost_usd"], 9880);
  EXPECT_EQ(best_of(outcome)["network_cost_usd"], 1880);
  EXPECT_EQ(best_of(outcome)["illustrative_prices"], false);
  EXPECT_EQ(best_of(outcome)["trial_count"], 1);
  EXPECT_EQ(column_of(outcome, "/time_s", "pareto").dump(), "[0.07,0.035,0.0175]");
  const auto broken = column_of(outcome, "/broken");
  EXPECT_EQ(broken[3].dump(), R"([{"bound":0.035,"limit":"p99_below","value":0.07}])");
  EXPECT_EQ(broken[5].dump(), R"([{"bound":1900.0,"limit":"power_below","value":1960.0}])");
}

TEST(PlanCommand, FindsTheFastestWithinABudget) {
  for (const std::string budget : {"10000", "$10k", "'10,000 USD'", "0.01 million"}) {
    EXPECT_EQ(best_of(plan_ring("{minimize: time, cost_below: " + budget + "}"))["time_s"], 0.035);
  }
}

TEST(PlanCommand, ExitsWith1WhereNothingMeetsIt) {
  const auto outcome = plan_ring("{time_below: 1 ms}", {});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("breaks time_below 1 ms with 35 ms"), HasSubstr("No design")));
}

TEST(PlanCommand, RunsTrialsWhereTheScenarioIsRandom) {
  const auto trials = [](const std::string& change) {
    return best_of(plan_ring("{p99_below: 90 days}", {"--json", "--set", change}))["trial_count"];
  };
  EXPECT_EQ(trials("cluster.network.jitter=1 us"), 300);
  EXPECT_EQ(trials("cluster.network={type: leaf_spine, switch_ports: 4}"), 300);
  EXPECT_EQ(trials("faults={rank: 1, delay: 1 ms}"), 1);
}

TEST(PlanCommand, RefusesBadPlans) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{p99_bellow: 1 s}", "did you mean 'p99_below'"},
      {"{cost_below: '1,5'}", "must be dollars"},
      {"{power_below: 5}", "must be a power"},
      {"{finish_within: 30 days}", "'tokens' is missing"},
      {"{tokens: 2T, finish_within: 30 days}", "nothing is trained"}};
  for (const auto& [plan, complaint] : cases) {
    const auto outcome = plan_ring(plan);
    EXPECT_EQ(outcome.status, 2) << plan;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

// Four leaves of two nodes, under two spines: 8 cables down and 8 up, with 24 ends in switches.
TEST(Bills, CountTheRealGraph) {
  const auto outcome =
      call_on("topology",
              "cluster: {nodes: 8, node: {gpu: h100, gpus: 2, nics: 1}, nodes_per_nvlink_domain: 2,"
              " network: {type: leaf_spine, switch_ports: 4, bandwidth: 400 Gb/s, sharp: true}}\n"
              "prices: {gpus: {H100: 7}}",
              {"--json"});
  const auto bill = nlohmann::json::parse(outcome.out).at("bill");
  nlohmann::json counts;
  for (const auto& line : bill.at("parts")) counts[line["part"].get<std::string>()] = line["count"];
  EXPECT_EQ(counts, nlohmann::json::parse(R"({"gpu": 16, "node": 8, "rack_nvlink": 16, "nic": 8,
    "switch": 6, "sharp": 6, "switch_port": 24, "cable": 16, "optic": 32})"));
  EXPECT_EQ(bill["parts"][0]["cost_usd"], 16 * 7);
  EXPECT_EQ(bill["illustrative"], true);
}

// Eight NICs of half the speed that is priced cost $1,000 each, and the rest stays as shipped.
TEST(Bills, KeepShippedPricesAtTheirOwnSpeed) {
  const auto parts = [](const std::string& prices) {
    const auto outcome = call_on("topology", swept_ring + "prices: " + prices, {"--json"});
    return nlohmann::json::parse(outcome.out).at("bill").at("parts");
  };
  const auto restated = parts("{speed: 800 Gb/s, nic: 2000}");
  EXPECT_EQ(restated, parts("{nic: 1000}"));
  EXPECT_EQ(restated[2]["cost_usd"], 8000);
}

}  // namespace
}  // namespace collsim
