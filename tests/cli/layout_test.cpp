#include <fmt/format.h>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string training_on(int nodes, const std::string& keys, const std::string& node = "dgx-h100") {
  return fmt::format(R"(cluster:
  nodes: {}
  node: {}
  network: {{type: rail_optimized, bandwidth: 100 Gb/s}}
  routing: adaptive
training: {{sequence_length: 4096, flash_attention: true, sequence_parallel: true, {}}}
)",
                     nodes, node, keys);
}

double step_of(const std::string& yaml) {
  return json_of("run", yaml, {"--check", "off"})["step_time_s"];
}

void expect_auto_to_match_the_best_of(const std::string& yaml, const std::string& sweep) {
  const auto swept = json_of("sweep", yaml + "sweep: {" + sweep + "}");
  double best = HUGE_VAL;
  for (const auto& point : swept["points"]) {
    if (point["fits_in_memory"] == true) best = std::min(best, point["time_s"].get<double>());
  }
  const auto chosen = json_of("run", yaml, {"--check", "off"});
  EXPECT_LT(chosen["step_time_s"].get<double>() / best, 1.01) << chosen["layouts"][0];
  EXPECT_EQ(chosen["fits_in_memory"], true);
  EXPECT_TRUE(chosen["layouts"][1]["loses_by"].is_string());
}

TEST(AutoLayout, IsWithinOnePercentOfAnExhaustiveSweep) {
  expect_auto_to_match_the_best_of(
      training_on(2,
                  "model: {preset: llama3-8b, layers: 8}, global_batch: 16, sharding: zero1, "
                  "micro_batch: auto, parallelism: {tensor: auto, pipeline: auto}"),
      "training.parallelism.tensor: [1, 2, 4, 8], training.parallelism.pipeline: [1, 2, 4, 8], "
      "training.micro_batch: [1, 2, 4, 8]");
  expect_auto_to_match_the_best_of(
      training_on(2,
                  "model: {preset: llama3-70b, layers: 8}, gpu: {memory: 24 GiB}, global_batch: "
                  "16, sharding: auto, recompute: auto, parallelism: {tensor: auto}"),
      "training.parallelism.tensor: [1, 2, 4, 8], training.recompute: [none, full], "
      "training.sharding: [none, zero1, zero2, fsdp]");
  expect_auto_to_match_the_best_of(
      training_on(2,
                  "model: {preset: mixtral-8x7b, layers: 4}, global_batch: 32, sharding: zero1, "
                  "interleave: auto, parallelism: {pipeline: auto, expert: auto}"),
      "training.parallelism.expert: [1, 2, 4, 8], training.parallelism.pipeline: [1, 2, 4], "
      "training.interleave: [1, 2]");
  // Fewer micro-batches than stages.
  expect_auto_to_match_the_best_of(
      training_on(2,
                  "model: {preset: llama3-8b, layers: 16}, global_batch: 2, framework: megatron, "
                  "interleave: auto, parallelism: {tensor: auto, pipeline: auto}"),
      "training.parallelism.tensor: [1, 2, 4, 8], training.parallelism.pipeline: [1, 2, 4, 8], "
      "training.parallelism.data: [1, 2], training.interleave: [1, 2, 4]");
}

TEST(AutoLayout, CutsThePipelineWhereSitesMeet) {
  const auto result =
      json_of("run",
              training_on(4,
                          "model: {preset: llama3-8b, layers: 8}, global_batch: 8, parallelism: "
                          "{tensor: 8, rest: auto}"),
              {"--check", "off", "--set", "cluster.sites={count: 2, bandwidth: 1 GB/s}"});
  EXPECT_EQ(result["parallelism"]["pipeline"].get<int>() % 2, 0);
}

const std::string small_llama =
    "model: {preset: llama3-8b, layers: 4}, global_batch: 8, parallelism: {tensor: 8}";

TEST(Frameworks, OverlapTensorTrafficOnlyWhereAsked) {
  const auto exposed = [](const std::string& keys) -> double {
    return json_of("run", training_on(1, small_llama + keys),
                   {"--check", "off"})["exposed_communication_s"]["tensor"];
  };
  EXPECT_LT(exposed(", framework: megatron"), 0.7 * exposed(""));
  EXPECT_GT(exposed(", framework: megatron, overlap: {tensor: false}"), 0.9 * exposed(""));
}

TEST(Frameworks, APowerLimitSlowsTheStep) {
  EXPECT_GT(step_of(training_on(1, small_llama + ", gpu: {power_limit: 500 W}")),
            1.02 * step_of(training_on(1, small_llama)));
}

TEST(Placement, KeepsGroupsWithinARackOrSaysThatOneStraddles) {
  const auto warnings = [](int nodes) {
    return call_on("run",
                   training_on(nodes,
                               "model: {preset: mixtral-8x7b, layers: 1, experts: 32}, "
                               "global_batch: 128, parallelism: {expert: 32, data: 128}",
                               "gb200-nvl72"),
                   {"--check", "off"})
        .err;
  };
  // Two racks of 72 hold four groups of 32. A rack and 56 GPUs hold only three.
  EXPECT_THAT(warnings(36), Not(HasSubstr("straddle")));
  EXPECT_THAT(warnings(32), HasSubstr("straddle"));
}

TEST(HuggingFace, AConfigurationGivesTheModel) {
  const ScratchFolder folder;
  const auto config = folder.write(
      "config.json", R"({"model_type": "mixtral", "num_hidden_layers": 32, "hidden_size": 4096,
    "num_attention_heads": 32, "num_key_value_heads": 8, "intermediate_size": 14336, "vocab_size": 32000, "head_dim": null,
    "num_local_experts": 8, "num_experts_per_tok": 2, "tie_word_embeddings": false})");
  const std::string yaml = training_on(1, "global_batch: 8, model: " + config);
  // Jiang et al., arXiv:2401.04088: 46.7 billion.
  EXPECT_NEAR(json_of("run", yaml, {"--check", "off"})["parameters"], 46.7e9, 0.05e9);
  folder.write("config.json", R"({"model_type": "llama", "hidden_size": 4096})");
  EXPECT_THAT(call_on("run", yaml).err, HasSubstr("has no 'num_hidden_layers'"));
}

TEST(CalibrateStep, WritesAScenarioThatTakesTheMeasuredTime) {
  const ScratchFolder folder;
  const std::string yaml = training_on(1, small_llama);
  const double measured = step_of(yaml) * 1.2;
  json_of("calibrate", yaml,
          {"--step-time", fmt::format("{} s", measured), "-o", folder.path("fitted.yaml")});
  EXPECT_NEAR(step_of(folder.read("fitted.yaml")) / measured, 1, 0.005);
  EXPECT_THAT(call_on("calibrate", yaml, {"--step-time", "1 us"}).err,
              HasSubstr("no speed of compute gives"));
}

TEST(Pipeline, ASendIsListedWithItsOwnSize) {
  const auto result = json_of("run", R"(cluster: {nodes: 1, node: dgx-h100}
training: {model: {preset: llama3-8b, layers: 8}, sequence_length: 128, global_batch: 8, parallelism: {pipeline: 8}})");
  const auto& send = result["collectives"][0];
  EXPECT_EQ(send["op"], "send");
  EXPECT_EQ(send["size_bytes"], 128 * 4096 * 2);  // tokens, hidden, bf16
  EXPECT_EQ(send["busbw_bytes_per_s"], send["algbw_bytes_per_s"]);
}

}  // namespace
}  // namespace collsim
