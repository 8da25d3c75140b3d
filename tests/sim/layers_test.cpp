#include "configs/readers/model_reader.hpp"
#include "tests/sim/toy_training.hpp"

namespace collsim {
namespace {

Transformer model_with(const std::string& keys) {
  return read_model(field_of("{layers: 6, hidden: 64, heads: 8, vocabulary: 128, " + keys + "}"));
}

TEST(Layers, APatternRepeatsAfterTheDenseLayers) {
  const Transformer model = model_with(
      "experts: 4, experts_per_token: 1, dense_layers: 1, pattern: [{repeat: 2, window: 8}, {}]");
  EXPECT_THAT(model.pattern, testing::ElementsAre(0, 1, 2, 1, 1, 2));
  EXPECT_EQ(model.kinds[0].feed_forward, FeedForward::dense);
  EXPECT_EQ(model.kinds[2].window, std::nullopt);
}

// NVIDIA's Nemotron 3 Nano (arXiv:2512.20848) has 31.6 billion, and uses 3.2 beside its embedding.
TEST(Layers, AHybridHasItsPublishedParameters) {
  const Transformer model = read_model(field_of(R"({layers: 52, hidden: 2688, vocabulary: 131072,
      experts: 128, experts_per_token: 6, expert_ffn: 1856, shared_ffn: 3712, pattern: [
      {repeat: 23, mixer: mamba, heads: 64, head_size: 64, kv_heads: 8, state_size: 128, feed_forward: none},
      {repeat: 6, heads: 32, kv_heads: 2, head_size: 128, feed_forward: none},
      {repeat: 23, mixer: none}]})"));
  EXPECT_THAT(model.parameters(), within(0.002, 31.6e9));
  EXPECT_THAT(model.active_weights(), within(0.016, 3.2e9));
}

TEST(Layers, AQuerySeesItsWindowOrItsPickedKeys) {
  for (const int most : {1, 100, 1000, 5000}) {
    double seen = 0;
    for (int query = 0; query < 1000; ++query) seen += std::min<double>(query + 0.5, most) / 1000;
    EXPECT_THAT(Layer{.window = most}.keys_seen(1000), about(seen));
    EXPECT_THAT(Layer{.sparse = SparseAttention{.keys = most}}.keys_seen(1000), about(seen));
  }
}

TEST(Layers, OnlyFullAttentionAndAnIndexerCostMoreForATokenOfALongSequence) {
  const auto growth = [](const std::string& key) {
    const auto seconds = [&](const std::string& length) {
      return modelled_seconds(1, {"flash_attention=true", key, "sequence_length=" + length});
    };
    return seconds("2000000") / seconds("1000000");
  };
  EXPECT_THAT(growth("model.mixer=attention"), within(0.02, 4));
  EXPECT_THAT(growth("model.sparse_attention={heads: 8, head_size: 8, keys: 64}"), within(0.02, 4));
  for (const char* key : {"model.window=64", "model.mixer=mamba", "model.mixer=linear"})
    EXPECT_THAT(growth(key), within(0.02, 2)) << key;
}

TEST(Layers, RefusesWhatALayerCannotHave) {
  const auto complaint = [](const std::string& keys) {
    return complaint_of([&] { model_with(keys); });
  };
  using testing::HasSubstr;
  EXPECT_THAT(complaint("pattern: [{mixer: mamba, window: 8}]"), HasSubstr("without attention"));
  EXPECT_THAT(complaint("experts: 4, experts_per_token: 1, pattern: [{ffn: 8}]"),
              HasSubstr("without a dense block"));
  EXPECT_THAT(complaint("state_size: 8"), HasSubstr("without a state"));
  EXPECT_THAT(complaint("pattern: [{feed_forward: experts}]"), HasSubstr("has no experts"));
  EXPECT_THAT(complaint("mixer: none, feed_forward: none"), HasSubstr("does nothing"));
  EXPECT_THAT(complaint("pattern: []"), HasSubstr("lists no layer"));
  EXPECT_THAT(complaint("pattern: [{hidden: 8}]"), HasSubstr("hidden"));
}

}  // namespace
}  // namespace collsim
