#include "sim/studies/fleet/campaign.hpp"

#include <cmath>
#include <numeric>

#include "sim/studies/run/run.hpp"
#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double day = 86'400;

/// Of a million runs, which take `days` in all.
CampaignResult campaign_on(const std::string& cluster, const std::string& keys, double days = 30) {
  const Scenario scenario =
      scenario_of(fmt::format("{}steps: [{{compute: {} s}}]\ncampaign: {{steps: 1M, {}}}", cluster,
                              days * day / 1e6, keys));
  return *run_scenario(scenario, {.check = {CheckMode::off}}).campaign;
}

std::string plain_nodes(int count) {
  return fmt::format(
      "cluster: {{nodes: {}, network: {{type: single_switch, bandwidth: 1 GB/s}}}}\n", count);
}

TEST(Campaign, TakesWhatDalysFormulaSays) {
  for (const int nodes : {8, 128, 2048, 8192}) {
    const auto result = campaign_on(
        plain_nodes(nodes),
        "mtbf: {node: 154 days}, restart: 10 min, checkpoint: {cost: 60 s, every: 30 min}");
    const double mean = 154 * day / nodes;
    const double daly = 30 * day / 1800 * mean * std::exp(600 / mean) * std::expm1(1860 / mean);
    EXPECT_NEAR(result.time.count() / daly, 1, 0.01) << nodes;
    EXPECT_THAT(std::reduce(result.ledger.times.begin(), result.ledger.times.end()).count(),
                about(result.time.count()));
    EXPECT_NEAR(
        std::reduce(result.interruptions.begin(), result.interruptions.end()) / (daly / mean), 1,
        0.01);
    EXPECT_LT(result.percentiles.at(50), result.percentiles.at(90));
  }
}

TEST(Campaign, FindsYoungsIntervalWhereCheckpointsAreCheap) {
  const auto result =
      campaign_on(plain_nodes(10), "mtbf: {node: 100 days}, checkpoint: {cost: 1 s}");
  EXPECT_NEAR(result.checkpoint_interval.value().count() / std::sqrt(2 * 10 * day), 1, 0.01);
}

TEST(Campaign, CountsThePartsOfTheRealGraph) {
  // 4 nodes have 32 GPUs and 32 NICs, on 32 cables to one switch.
  const auto result = campaign_on(
      "cluster: {nodes: 4, node: dgx-h100, network: {type: single_switch, bandwidth: 1 GB/s}}\n",
      "mtbf: {gpu: 32 days, node: 2 days, nic: 8 days, link: 4 days, switch: 1 day}, checkpoint: "
      "{cost: 0, every: 1 s}");
  const auto a_day = [](double rate) { return DoubleNear(30 * rate, 0.3 * rate); };
  EXPECT_THAT(result.interruptions, ElementsAre(a_day(1), a_day(2), a_day(4), a_day(8), a_day(1)));
}

TEST(Campaign, GoesOnThroughWhatTheFabricRoutesAround) {
  const std::string keys = "mtbf: {link: 1 day, switch: 1 day}";
  EXPECT_THAT(campaign_on(pod("dgx-h100", 2, "planes: 2"), keys).goodput(), about(1));
}

TEST(Campaign, WaitsOutEachRepairUnlessThereAreSpares) {
  // A failure comes after every 10 days of work, and then a repair of 1 day.
  const std::string keys =
      "mtbf: {node: 100 days}, checkpoint: {cost: 0, every: 1 s}, repair: 1 day";
  EXPECT_NEAR(campaign_on(plain_nodes(10), keys).goodput(), 10.0 / 11, 0.005);
  EXPECT_NEAR(campaign_on(plain_nodes(10), keys + ", spares: 4").goodput(), 1, 0.001);
}

TEST(Campaign, ASpareStandsInOnlyWithinItsRack) {
  const auto waited = [](const std::string& node) {
    return campaign_on(pod(node, 36),
                       "mtbf: {node: 360 days}, checkpoint: {cost: 0, every: 1 s}, repair: 1 day, "
                       "spares: 1")
        .ledger[Use::repairs]
        .count();
  };
  // Of the three failures in 30 days, half strike the rack that has none.
  EXPECT_NEAR(waited("gb200-nvl72") / day, 1.5, 0.1);
  EXPECT_LT(waited("dgx-h100") / day, 0.2);
}

TEST(Campaign, AnAsynchronousCheckpointCostsOnlyItsStall) {
  const auto result = campaign_on(
      plain_nodes(2), "checkpoint: {cost: 10 min, every: 1 day, asynchronous: true, stall: 2 s}");
  EXPECT_THAT(result.time.count(), about(30 * day + 30 * 2 + 600));
}

TEST(Campaign, SaysSoWhereItWouldNeverEnd) {
  EXPECT_THAT(stall_of([] { campaign_on(plain_nodes(100), "mtbf: {node: 10 days}"); }),
              HasSubstr("it has no 'checkpoint'"));
}

}  // namespace
}  // namespace collsim
