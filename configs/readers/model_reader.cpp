#include "configs/readers/model_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

using keys::widest_matrix;
constexpr int most_layers = 4096;

void read_heads(const Section& section, int hidden, Layer& layer) {
  const Field heads = section.need("heads", "32");
  layer.kv_heads = layer.heads = read_count(heads, widest_matrix);
  if (const auto field = section.find("kv_heads")) {
    layer.kv_heads = read_count(*field, layer.heads);
    if (layer.heads % layer.kv_heads != 0) {
      field->must_be(fmt::format("a divisor of the {} heads", layer.heads),
                     "each key head serves equally many");
    }
  }
  if (!section.has("head_size") && hidden % layer.heads != 0) {
    heads.must_be(fmt::format("a divisor of 'hidden' ({})", hidden), "or give 'head_size'");
  }
  if (!section.has("head_size")) layer.head_size = hidden / layer.heads;
  if (!section.has("value_size")) layer.value_size = layer.head_size;
  if (!section.has("state_size")) layer.state_size = layer.head_size;
}

/// An item of the pattern, over the model's own keys.
Layer read_layer(const Section& item, const Section& whole, const Transformer& model) {
  static const KeyTable every_key{"", {}, {&keys::model, &keys::pattern_item}};
  const Section section{{item.name(), overlaid(whole.tree(), item.tree()), item.where()},
                        every_key};
  Layer layer{.feed_forward = model.has_experts() ? FeedForward::experts : FeedForward::dense,
              .ffn = 4 * model.hidden};
  keys::layer.fill(section, layer);
  if (layer.mixer != Mixer::none) read_heads(section, model.hidden, layer);
  if (layer.mixer != Mixer::attention) {
    item.forbid({"value_size", "window", "output_gate", "latent_attention", "sparse_attention"},
                "a layer without attention", "remove it, or the layer's 'mixer'");
    layer.latent.reset();
    layer.sparse.reset();
  }
  if (!layer.is_recurrent())
    item.forbid({"state_size"}, "a layer without a state", "add 'mixer: mamba' or 'mixer: linear'");
  if (&item != &whole && layer.feed_forward != FeedForward::dense && !whole.has("dense_layers"))
    item.forbid({"ffn"}, "a layer without a dense block", "add 'feed_forward: dense' to it");
  if (layer.feed_forward == FeedForward::experts && !model.has_experts())
    section.need("feed_forward", "").refuse("the model has no experts", "add 'experts' to it");
  if (layer.mixer == Mixer::none && layer.feed_forward == FeedForward::none)
    item.refuse("this layer does nothing",
                "give it a mixer or a feed-forward block, or leave it out");
  return layer;
}

/// One period of the model's layers.
std::vector<Layer> read_pattern(const Section& section, const Transformer& model) {
  const auto pattern = section.find("pattern");
  if (!pattern) return {read_layer(section, section, model)};
  std::vector<Layer> period;
  for (const Field& field : pattern->items()) {
    const Section item{field, keys::pattern_item};
    int repeat = 1;
    item.read("repeat", repeat, read_count, most_layers);
    period.insert(period.end(), repeat, read_layer(item, section, model));
    if (period.size() > most_layers)
      item.refuse(fmt::format("the pattern is past the limit of {} layers", most_layers),
                  "shorten it");
  }
  if (period.empty())
    pattern->refuse("'pattern' lists no layer", "for example [{window: 4096}, {}]");
  return period;
}

void read_experts(const Section& section, Transformer& model) {
  if (!model.has_experts()) {
    return section.forbid({"experts_per_token", "expert_ffn", "shared_experts", "shared_ffn",
                           "dense_layers", "nodes_per_token"},
                          "a model without experts", "add 'experts'");
  }
  model.experts_per_token = read_count(section.need("experts_per_token", "2"), model.experts);
  if (!section.has("expert_ffn")) {
    model.expert_ffn = 4 * model.hidden;
    section.read("ffn", model.expert_ffn, read_count, widest_matrix);
  }
  double shared_experts = 0;
  section.read("shared_experts", shared_experts, read_integer, 0, keys::most_experts);
  model.shared_ffn = shared_experts * model.expert_ffn;
  section.read("shared_ffn", model.shared_ffn, read_integer, 0, widest_matrix);
}

void read_layers(const Section& section, Transformer& model) {
  const int layers = read_count(section.need("layers", "32"), most_layers);
  std::int64_t dense_layers = 0;
  section.read("dense_layers", dense_layers, read_integer, 0, layers);
  const std::vector<Layer> period = read_pattern(section, model);
  for (int number = 0; number < layers; ++number) {
    Layer layer = period[number % period.size()];
    if (number < dense_layers && layer.feed_forward == FeedForward::experts)
      layer.feed_forward = FeedForward::dense;
    model.add_layer(layer);
  }
  if (std::ranges::count(model.kinds, FeedForward::experts, &Layer::feed_forward) == 0)
    model.experts = 0;
}

}  // namespace

Transformer read_model(const Field& field) {
  Section section{field, keys::model};
  Transformer model;
  if (const auto preset = section.find("preset")) {
    const YamlTree base = model_preset({field.name(), preset->tree(), preset->where()});
    if (section.tree()->entries.size() == 1) model.name = preset->text();
    section = {{field.name(), overlaid(base, section.tree()), field.where()}, keys::model};
  }
  model.hidden = read_count(section.need("hidden", "4096"), widest_matrix);
  model.vocabulary = read_count(section.need("vocabulary", "128256"), widest_matrix);
  keys::whole_model.fill(section, model);
  // Dropout went out of use as gates came in.
  if (!section.has("dropout")) model.dropout = !model.gated;
  read_experts(section, model);
  read_layers(section, model);
  section.read("mtp_layers", model.mtp_layers, read_integer, 0, model.layers());
  return model;
}

}  // namespace collsim
