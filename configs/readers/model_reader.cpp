#include "configs/readers/model_reader.hpp"

#include <fmt/core.h>

#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

using keys::widest_matrix;
constexpr int most_layers = 4096;

void read_heads(const Section& section, Transformer& model) {
  const Field heads = section.need("heads", "32");
  model.kv_heads = model.heads = read_count(heads, widest_matrix);
  if (const auto field = section.find("kv_heads")) {
    model.kv_heads = read_count(*field, model.heads);
    if (model.heads % model.kv_heads != 0) {
      field->must_be(fmt::format("a divisor of the {} heads", model.heads),
                     "each key head serves equally many");
    }
  }
  if (!section.has("head_size") && model.hidden % model.heads != 0) {
    heads.must_be(fmt::format("a divisor of 'hidden' ({})", model.hidden), "or give 'head_size'");
  }
  if (!section.has("head_size")) model.head_size = model.hidden / model.heads;
}

void read_experts(const Section& section, Transformer& model) {
  if (model.experts == 0) {
    return section.forbid(
        {"experts_per_token", "expert_ffn", "shared_experts", "dense_layers", "nodes_per_token"},
        "a model without experts", "add 'experts'");
  }
  model.experts_per_token = read_count(section.need("experts_per_token", "2"), model.experts);
  if (!section.has("expert_ffn")) model.expert_ffn = model.ffn;
  section.read("dense_layers", model.dense_layers, read_integer, 0, model.layers);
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
  model.layers = read_count(section.need("layers", "32"), most_layers);
  model.hidden = read_count(section.need("hidden", "4096"), widest_matrix);
  model.vocabulary = read_count(section.need("vocabulary", "128256"), widest_matrix);
  model.ffn = 4 * model.hidden;
  keys::model.fill(section, model);
  // Dropout went out of use as gates came in.
  if (!section.has("dropout")) model.dropout = !model.gated;
  section.read("mtp_layers", model.mtp_layers, read_integer, 0, model.layers);
  read_heads(section, model);
  read_experts(section, model);
  return model;
}

}  // namespace collsim
