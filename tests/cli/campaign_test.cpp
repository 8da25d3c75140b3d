#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

/// 3,600 runs of 1 s take an hour.
const std::string an_hour =
    R"(cluster: {nodes: 4, network: {type: single_switch, bandwidth: 1 GB/s}}
steps: [{compute: 1 s}]
campaign: {steps: 3600}
)";

TEST(CampaignCost, IsRentOrElseAWriteOffAndElectricity) {
  EXPECT_NEAR(json_of("run", an_hour + "prices: {gpu_hour: 2.5}")["campaign"]["cost_usd"], 10,
              1e-9);
  const std::string owned = an_hour + "prices: {lifetime: 1000 h, electricity: 0.1, pue: 1.5}";
  const auto bill = json_of("topology", owned)["bill"];
  const double energy = 1.5 * bill["power_w"].get<double>() / 1000;
  const auto campaign = json_of("run", owned)["campaign"];
  EXPECT_NEAR(campaign["energy_kwh"], energy, 1e-9);
  EXPECT_NEAR(campaign["cost_usd"], bill["cost_usd"].get<double>() / 1000 + 0.1 * energy, 1e-9);
}

TEST(CampaignCost, HasTheSparesOnIt) {
  EXPECT_NEAR(json_of("run", an_hour + "prices: {gpu_hour: 2.5}",
                      {"--set", "campaign.spares=30%"})["campaign"]["cost_usd"],
              15, 1e-9);
}

TEST(CampaignCost, FallsByAPowerCap) {
  const std::string training = R"(cluster: {nodes: 1, node: dgx-h100}
training: {model: llama3-8b, sequence_length: 1024, global_batch: 8, sharding: fsdp}
campaign: {steps: 1}
)";
  const auto watts = [&](const std::string& limit) {
    return json_of("topology", training,
                   {"--set", "training.gpu.power_limit=" + limit})["bill"]["power_w"]
        .get<double>();
  };
  EXPECT_NEAR(watts("700 W") - watts("500 W"), 8 * 200, 1e-6);
}

TEST(CampaignFaults, ActWhenTheySay) {
  const auto time = [](const std::string& fault) {
    return json_of("run", an_hour + "faults: [" + fault + "]")["campaign"]["time_s"].get<double>();
  };
  EXPECT_NEAR(time("{rank: 1, slowdown: 2, start: 30 min}"), 1800 + 3600, 1);
  EXPECT_NEAR(time("{rank: 1, slowdown: 2, start: 10 min, duration: 20 min}"), 3600 + 600, 1);
  EXPECT_NEAR(time("{rank: 1, pause: 2 s, every: 1 min}"), 3600.0 * 60 / 58, 1);
}

TEST(CampaignPlan, HoldsADateAtItsConfidence) {
  // Without checkpoints the hour passes unbroken with a chance of 1 / e, and takes e - 1 hours on
  // average.
  const std::string failing = an_hour + "plan: {finish_within: 2 h}";
  const auto status = [&](const std::string& confidence) {
    return call_on("plan", failing,
                   {"--set", "campaign.mtbf={node: 4 h}", "--set", "plan.confidence=" + confidence})
        .status;
  };
  EXPECT_EQ(status("50%"), 0);
  EXPECT_EQ(status("90%"), 1);
}

TEST(CampaignPlan, SearchesARangeToWhatTheWholeGridGives) {
  const std::string study =
      R"(cluster: {nodes: 2, network: {type: single_switch, bandwidth: 400 Gb/s}}
training: {model: {layers: 2, hidden: 1024, heads: 8, vocabulary: 256}, sequence_length: 1024, global_batch: 24,
           gpu: h100, layer_times: {forward: 1 s, backward: 2 s}}
sweep: {cluster.nodes: {from: 1, to: 24}}
plan: {time_below: 20 s}
)";
  // A sequence takes 6 s, so that a node may have three.
  const ScratchFolder folder;
  const auto result = json_of("plan", study, {"--chart", folder.path("plan.svg")});
  EXPECT_EQ(result["best"]["set"]["cluster.nodes"], 8);
  EXPECT_LE(result["points"].size(), 6);
  EXPECT_THAT(folder.read("plan.svg"), HasSubstr("<svg"));
}

}  // namespace
}  // namespace collsim
