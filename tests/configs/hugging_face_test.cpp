#include "configs/importers/hugging_face.hpp"

#include "sim/workloads/training/facts.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

std::string small_config(const std::string& type, const std::string& more) {
  return "{model_type: " + type +
         ", num_hidden_layers: 6, hidden_size: 64, num_attention_heads: 8, intermediate_size: 96, "
         "vocab_size: 100, " +
         more + "}";
}

// Norms and biases are not counted, hence the margin.
TEST(HuggingFaceConfig, GivesTheParametersOfTransformers) {
  const YamlTree cases =
      parse_yaml(InputFiles{}.text("tests/configs/hugging_face_counts.yaml"), {});
  for (const YamlTree& one : cases->items) {
    const ScratchFolder folder;
    const std::string config = to_yaml_line(descendant(one, "config"));
    const Scenario scenario =
        scenario_of(eight_gpus + "training: {gpu: h100, sequence_length: 8, global_batch: 8}",
                    {"training.model=" + folder.write("config.json", config)});
    const double expected = std::stod(descendant(one, "parameters")->text);
    EXPECT_NEAR(scenario.workload.jobs.front().training->parameters / expected, 1, 0.002) << config;
  }
}

TEST(HuggingFaceConfig, GivesEachFamilysPatternOfLayers) {
  const std::string experts = "num_experts: 4, num_experts_per_tok: 2, ";
  const std::vector<std::array<std::string, 3>> cases{
      {"mistral", "", "[{repeat: 6, window: 4096}]"},
      {"mistral", "sliding_window: null", ""},
      {"qwen2", "sliding_window: 9, max_window_layers: 4", ""},
      {"qwen2", "sliding_window: 9, max_window_layers: 4, use_sliding_window: true",
       "[{repeat: 4}, {repeat: 2, window: 9}]"},
      {"gemma3_text", "sliding_window: 9", "[{repeat: 5, window: 9}, {repeat: 1}]"},
      {"llama4_text", experts + "no_rope_layers: []",
       "[{repeat: 3, window: 4096}, {repeat: 1}, {repeat: 2, window: 4096}]"},
      {"qwen3_moe", experts + "mlp_only_layers: [0, 1]",
       "[{repeat: 2, feed_forward: dense}, {repeat: 4}]"},
  };
  for (const auto& [type, more, expected] : cases) {
    const auto pattern =
        descendant(model_from_hugging_face(small_config(type, more), "c"), "pattern");
    EXPECT_EQ(pattern ? to_yaml_line(pattern) : "", expected) << type << ' ' << more;
  }
}

TEST(HuggingFaceConfig, GivesEachBlockOfASearchedModelItsOwnShape) {
  const std::string config = R"({model_type: nemotron-nas, num_hidden_layers: 2, hidden_size: 1024,
      num_attention_heads: 8, vocab_size: 100, intermediate_size: null, block_configs: [
        {attention: {n_heads_in_group: 4, window_length: null}, ffn: {ffn_mult: 1.0}},
        {attention: {n_heads_in_group: null, no_op: true}, ffn: {ffn_mult: 3.0}}]})";
  // Two thirds of 1024 and of 3072, rounded up to a multiple of 256.
  EXPECT_EQ(to_yaml_line(descendant(model_from_hugging_face(config, "c"), "pattern")),
            "[{repeat: 1, kv_heads: 2, ffn: 768}, {repeat: 1, mixer: none, ffn: 2048}]");
}

TEST(HuggingFaceConfig, RefusesWhatItDoesNotUnderstandByName) {
  const std::vector<std::array<std::string, 3>> cases{
      {"deepseek_v4", "hc_mult: 4, rope_theta: 1",
       "unknown model_type 'deepseek_v4'; keys not understood: hc_mult\n"},
      {"llama", "num_experts: 8, unsloth_fixed: true", "llama; keys not understood: num_experts\n"},
      {"llama", "layer_types: [a, a, a, a, a, a]", "no such kind in 'layer_types': a"},
      {"gemma2", "layer_types: [full_attention]", "not one item for each layer"},
      {"mixtral", "num_local_experts: 8", "has no 'num_experts_per_tok'"},
      {"gemma4_text", "", "hidden_size_per_layer_input"},
      {"nemotron_h", "hybrid_override_pattern: M-X", "no such kind of layer: X"},
      {"null", "", "unknown model_type"},
  };
  for (const auto& [type, more, complaint] : cases) {
    const std::string config = small_config(type, more);
    EXPECT_THAT(complaint_of([&] { model_from_hugging_face(config, "c"); }), HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace collsim
