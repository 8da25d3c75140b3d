#include "configs/importers/hugging_face.hpp"

#include <fmt/format.h>

#include "configs/importers/rules/formula.hpp"
#include "configs/importers/rules/translation.hpp"
#include "configs/readers/presets.hpp"

namespace collsim {

YamlTree model_from_hugging_face(std::string_view text, const std::filesystem::path& file) {
  static const YamlTree rules = lone_preset("importers/hugging_face");
  Translation config{rules, Location::whole(file.string())};
  YamlTree keys = parse_yaml(text, {config.file.origin, 1, 1});
  // A multimodal model's decoder stands apart.
  if (const auto decoder = descendant(keys, "text_config"); is_true(decoder))
    keys = overlaid(keys, decoder);
  for (const auto& [key, where, value] : keys->entries) config.settings[key] = value;

  const std::string type = config.value_of("model_type")->text;
  const YamlEntry* family = descendant(rules, "families")->find(type);
  const auto refuse = [&](std::string problem, const std::vector<std::string>& unread) {
    if (!unread.empty())
      problem += fmt::format("; keys not understood: {}", fmt::join(unread, ", "));
    return BadInput{config.file, problem, descendant(rules, "hint")->text};
  };
  if (family == nullptr) {
    config.notes("refused");  // reads the keys that all families share
    throw refuse("unknown model_type " + in_quotes(type), config.unread("any_key"));
  }
  for (const YamlTree& trait : family->value->items) config.rules = overlaid(config.rules, trait);
  config.refuse("refused");
  const YamlTree model = config.filled(descendant(config.rules, "model"));
  if (config.unread("shape_keys").empty()) return model;
  throw refuse("an unknown form of " + type, config.unread("shape_keys"));
}

}  // namespace collsim
