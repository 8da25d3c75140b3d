#include "configs/importers/hugging_face.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

/// Families without a gate, whose configurations do not say so.
constexpr auto ungated_types =
    std::to_array<std::string_view>({"gpt2", "gpt_neox", "gptj", "gpt_bigcode", "opt", "bloom",
                                     "falcon", "mpt", "phi", "nemotron", "starcoder2"});

class ModelTranslator {
 public:
  ModelTranslator(YamlTree config, Location file, const Location& named_at)
      : config_{std::move(config)},
        file_{std::move(file)},
        model_{.kind = YamlNode::Kind::mapping, .where = named_at} {
    // A multimodal model's decoder stands apart.
    if (const auto decoder = descendant(config_, "text_config")) config_ = decoder;
  }

  YamlTree translate() && {
    need("layers", {"num_hidden_layers", "n_layer", "n_layers", "num_layers"});
    need("hidden", {"hidden_size", "n_embd", "d_model"});
    need("heads", {"num_attention_heads", "n_head", "n_heads"});
    need("vocabulary", {"vocab_size"});
    copy("kv_heads", {"num_key_value_heads", "num_kv_heads"});
    copy("head_size", {"qk_nope_head_dim", "head_dim"});
    copy("ffn", {"intermediate_size_mlp", "intermediate_size", "n_inner", "ffn_dim"});
    const auto type = find({"model_type"});
    const bool gated = !type || std::ranges::count(ungated_types, type->text) == 0;
    put("gated", gated ? "true" : "false");
    put("dropout", "false");
    // Hugging Face's default is to tie them.
    if (!copy("tied_embeddings", {"tie_word_embeddings"})) put("tied_embeddings", "true");
    if (const auto width = find({"kv_lora_rank"})) latent_attention(width->text);
    if (count_of({"n_routed_experts", "num_local_experts", "num_experts"}) > 1) experts();
    return as_tree(std::move(model_));
  }

 private:
  [[nodiscard]] YamlTree find(const Words& names) const {
    for (const auto name : names) {
      if (auto value = descendant(config_, name); value && value->kind == YamlNode::Kind::scalar)
        return value;
    }
    return nullptr;
  }

  [[nodiscard]] std::int64_t count_of(const Words& names) const {
    const auto value = find(names);
    return value ? read_integer({std::string{names.front()}, value, value->where}, 0, 1 << 30) : 0;
  }

  void put(std::string key, std::string text) {
    model_.put({std::move(key), model_.where, scalar_tree(std::move(text), model_.where)});
  }

  bool copy(const char* key, const Words& names) {
    const auto value = find(names);
    if (value) model_.put({key, value->where, value});
    return value != nullptr;
  }

  void need(const char* key, const Words& names) {
    if (copy(key, names)) return;
    throw BadInput{file_, fmt::format("this configuration has no '{}'", names.front()),
                   "give the config.json of a decoder, or write the model's keys under 'model'"};
  }

  void latent_attention(const std::string& key_value) {
    const auto text =
        fmt::format("{{query: {}, key_value: {}, rope: {}}}", count_of({"q_lora_rank"}), key_value,
                    count_of({"qk_rope_head_dim"}));
    model_.put({"latent_attention", model_.where, parse_yaml(text, model_.where)});
  }

  void experts() {
    need("experts", {"n_routed_experts", "num_local_experts", "num_experts"});
    need("experts_per_token", {"num_experts_per_tok", "experts_per_token"});
    copy("expert_ffn", {"moe_intermediate_size", "intermediate_size"});
    copy("shared_experts", {"n_shared_experts", "num_shared_experts"});
    copy("dense_layers", {"first_k_dense_replace"});
    if (count_of({"n_group"}) > 1) copy("nodes_per_token", {"topk_group"});
    const std::int64_t width = count_of({"moe_intermediate_size"});
    if (const auto shared = count_of({"shared_expert_intermediate_size"}); shared > 0 && width > 0)
      put("shared_experts", std::to_string((shared + width / 2) / width));
    // Only the share of layers with experts is kept, and not which they are.
    if (const auto step =
            count_of({"decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_freq"});
        step > 1)
      put("dense_layers", std::to_string(count_of({"num_hidden_layers"}) * (step - 1) / step));
  }

  YamlTree config_;
  Location file_;
  YamlNode model_;
};

}  // namespace

YamlTree model_from_hugging_face(std::string_view text, const std::filesystem::path& file,
                                 const Location& named_at) {
  const Location whole = Location::whole(file.string());
  return ModelTranslator{parse_yaml(text, {whole.origin, 1, 1}), whole, named_at}.translate();
}

}  // namespace collsim
