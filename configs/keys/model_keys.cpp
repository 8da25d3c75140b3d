#include "configs/keys/keys.hpp"

namespace collsim::keys {

using namespace value_types;

namespace {

constexpr auto mixer_names =
    std::to_array<std::string_view>({"attention", "linear", "mamba", "none"});
constexpr auto feed_forward_names = std::to_array<std::string_view>({"dense", "experts", "none"});

LatentAttention read_latent_attention(const Field& field) {
  const Section widths{field, latent};
  return {static_cast<int>(read_integer(widths.need("query", "1536"), 0, widest_matrix)),
          read_count(widths.need("key_value", "512"), widest_matrix),
          static_cast<int>(read_integer(widths.need("rope", "64"), 0, widest_matrix))};
}

SparseAttention read_sparse_attention(const Field& field) {
  const Section indexer{field, sparse};
  return {read_count(indexer.need("heads", "64"), widest_matrix),
          read_count(indexer.need("head_size", "128"), widest_matrix),
          read_count(indexer.need("keys", "2048"), widest_matrix)};
}

}  // namespace

// clang-format off
const KeysOf<Layer> layer{"layer", {
    {"mixer", {&Layer::mixer, mixer_names, {{"mamba2", "mamba"}}}, "`attention`",
     "What lets a token see those before it. `linear` is the gated delta rule, and `mamba` is Mamba-2"},
    {"heads", quantity(), "", "The mixer's heads"},
    {"kv_heads", quantity(), "`heads`",
     "Heads of keys and values. Under `linear` and `mamba`, the groups of keys and queries"},
    {"head_size", {&Layer::head_size, 1, widest_matrix}, "`hidden` / `heads`", "The width of one head"},
    {"value_size", {&Layer::value_size, 1, widest_matrix}, "`head_size`", "The width of an attention head's values"},
    {"state_size", {&Layer::state_size, 1, widest_matrix}, "`head_size`",
     "Under `linear` and `mamba`, the width of a group's keys"},
    {"window", {&Layer::window, 1, 1 << 30}, "the whole sequence", "The most keys that a query attends to"},
    {"output_gate", &Layer::output_gate, "`false`", "Whether one more projection gates attention's output"},
    {"latent_attention", {&Layer::latent, mapping(latent), read_latent_attention}, "none",
     "`{query, key_value, rope}`: the widths of DeepSeek's compressed attention"},
    {"sparse_attention", {&Layer::sparse, mapping(sparse), read_sparse_attention}, "none",
     "`{heads, head_size, keys}`: DeepSeek's indexer, and how many keys it picks"},
    {"feed_forward", {&Layer::feed_forward, feed_forward_names, {}}, "`experts` if the model has any",
     "What follows the mixer"},
    {"ffn", {&Layer::ffn, 1, widest_matrix}, "4 × `hidden`", "The width within a dense feed-forward block"},
}};

const KeyTable pattern_item{"pattern_item", {
    {"repeat", quantity(), "1", "How many such layers follow each other"},
}, {&layer}};

const KeysOf<Transformer> whole_model{"whole_model", {
    {"preset", preset("models/"), "none", "A model to start from"},
    {"layers", quantity(), "", "The layers"},
    {"hidden", quantity(), "", "The width between layers"},
    {"vocabulary", quantity(), "", "The tokens in the vocabulary"},
    {"pattern", several(mapping(pattern_item)), "all alike",
     "Layers, repeated until there are `layers`. Each has its own layer keys, and may have a `repeat`"},
    {"gated", &Transformer::gated, "`false`", "Whether feed-forward blocks have a gate"},
    {"dropout", &Transformer::dropout, "`true` unless `gated`", "Whether masks are drawn and kept"},
    {"tied_embeddings", &Transformer::tied_embeddings, "`false`", "Whether input and output share their weights"},
    {"experts", {&Transformer::experts, 1, most_experts}, "none", "Routed experts in a layer"},
    {"experts_per_token", quantity(), "", "The experts that each token is routed to. It is required with `experts`"},
    {"expert_ffn", {&Transformer::expert_ffn, 1, widest_matrix}, "`ffn`", "The width within an expert"},
    {"shared_experts", quantity(), "0", "Experts that every token visits"},
    {"shared_ffn", quantity(), "`shared_experts` × `expert_ffn`", "Their width, all together"},
    {"dense_layers", quantity(), "0", "Layers without experts, which come first"},
    {"nodes_per_token", {&Transformer::nodes_per_token, 1, most_experts}, "any number",
     "The most NVLink domains that `deepep` sends one token to"},
    {"mtp_layers", quantity(), "0", "Modules of multi-token prediction, on the last stage"},
}};

const KeyTable model{"model", {}, {&whole_model, &layer}};

const KeyTable latent{"latent", {
    {"query", quantity(), Key::required, "The compressed query's width, or 0"},
    {"key_value", quantity(), Key::required, "The compressed keys' and values' width"},
    {"rope", quantity(), Key::required, "A head's rotary width"},
}};

const KeyTable sparse{"sparse", {
    {"heads", quantity(), Key::required, "The indexer's heads"},
    {"head_size", quantity(), Key::required, "The width of each"},
    {"keys", quantity(), Key::required, "The keys that it picks for each query"},
}};
// clang-format on

}  // namespace collsim::keys
